#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| nd4j_fuzz::decoders::npy(bytes));
