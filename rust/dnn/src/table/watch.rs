//! Shows the calls that compute to the profiler, as kernels.

use nd4j_core::watch::Kernel;
use nd4j_core::{View, invalid};
use nd4j_tensor::Tensor;

use super::entry::kind;
use super::frame::Reader;
use super::{Answer, Call};
use crate::operand::{FilterInput, Input};
use crate::status::Refusal;

pub(super) fn run(call: &Call, mut reader: Reader) -> Result<Answer, Refusal> {
    let kinds = call.signature().parameters;
    let describes = call.name.contains("Get") || call.name.contains("Descriptor") || call.name.starts_with("cuda");
    if describes || !(kinds.contains(&kind::DESTINATION) || call.name.ends_with("Execute")) {
        return (call.body)(&mut reader);
    }
    let [inputs, outputs] = [kind::SOURCE, kind::DESTINATION].map(|kind| operands(reader.clone(), kinds, kind));
    let [inputs, outputs]: [Vec<&View>; 2] = [&inputs, &outputs].map(|all| all.iter().map(Tensor::view).collect());
    let mut outcome = None;
    let watched = Kernel::new(call.name, reader.caller().device(), &inputs, &outputs).run(|| {
        let answer = outcome.insert((call.body)(&mut reader));
        answer.as_ref().map(drop).map_err(|refusal| invalid!("{}", refusal.cause))
    });
    outcome.unwrap_or_else(|| Ok(watched.map(|()| Answer::default())?))
}

/// The tensors and filters whose pointers are of one kind.
fn operands(mut reader: Reader, kinds: &[u8], wanted: u8) -> Vec<Tensor> {
    let mut tensors = Vec::new();
    for pair in kinds.windows(2) {
        if pair == [kind::HANDLE, wanted] {
            let tensor = reader.clone().take::<Input>("").map(|tensor| tensor.clone());
            tensors.extend(tensor.or_else(|_| reader.clone().take::<FilterInput>("").map(|filter| filter.clone())));
        }
        if reader.record().is_err() {
            break;
        }
    }
    tensors
}
