//! Flame graphs, drawn by inferno.

use std::io;

use inferno::flamegraph::color::{MultiPalette, Palette};
use inferno::flamegraph::{self, Options};

/// inferno refuses to draw nothing.
const BLANK: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" width="400" height="40">
<text x="10" y="25" font-family="monospace">0 bytes: there is nothing to draw</text>
</svg>
"#;

/// The SVG for `folded`, which has a line for each stack: its frames from the root, between `;`, a space and its bytes.
pub fn flame_graph(title: &str, folded: &str) -> io::Result<Vec<u8>> {
    if folded.is_empty() {
        return Ok(BLANK.into());
    }
    let mut options = Options::default();
    options.title = title.into();
    options.count_name = "bytes".into();
    options.name_type = "Line:".into();
    options.colors = Palette::Multi(MultiPalette::Java);
    options.hash = true;
    let mut svg = Vec::new();
    flamegraph::from_lines(&mut options, folded.lines(), &mut svg)?;
    Ok(svg)
}
