use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::header::MAGIC;
use super::*;

fn file(version: u8, text: &str, elements: &[u8]) -> Vec<u8> {
    let length = (text.len() as u32).to_le_bytes();
    [MAGIC, &[version, 0], &length[..if version == 1 { 2 } else { 4 }], text.as_bytes(), elements].concat()
}

fn open(bytes: &[u8]) -> Result<Array<'_>> {
    Array::open(bytes, bytes.len() as u64)
}

fn refusal(bytes: &[u8]) -> String {
    open(bytes).err().expect("the file is refused").to_string()
}

#[test]
fn big_endian_elements_are_swapped_in_every_version() {
    for version in 1..=3 {
        let bytes = file(version, "{'descr': '>i2', 'fortran_order': True, 'shape': (1, 2), }\n", &[1, 2, 3, 4]);
        let array = open(&bytes).unwrap();
        assert_eq!((array.dtype, &array.shape[..], array.column_major), (DType::I16, &[1, 2][..], true));
        let mut elements = [0; 4];
        array.read_into(&mut elements).unwrap();
        assert_eq!(elements[..], [0x0102_i16.to_ne_bytes(), 0x0304_i16.to_ne_bytes()].concat());
    }
}

#[test]
fn a_header_is_spelt_as_numpy_spells_it() {
    for (shape, tuple) in [(&[][..], "()"), (&[3], "(3,)"), (&[2, 3], "(2, 3)")] {
        let bytes = header(DType::U8, shape).unwrap();
        let text = format!("{{'descr': '|u1', 'fortran_order': False, 'shape': {tuple}, }}");
        assert!(bytes[10..].starts_with(text.as_bytes()) && bytes.ends_with(b" \n"));
        assert_eq!((bytes.len(), &bytes[6..10]), (128, &[1, 0, 118, 0][..]));
    }
}

#[test]
fn bad_files_are_refused_with_the_cause() {
    let of = |descr: &str, shape: &str| format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}");
    assert!(refusal(&file(1, &of("'<c8'", "(1,)"), &[0; 8])).contains("<c8"));
    assert!(refusal(&file(1, &of("[('a', '<f4')]", "(1,)"), &[0; 4])).contains("'a'"));
    assert!(refusal(&file(1, &of("'<f4'", "(3,)"), &[0; 11])).contains("needs 12 bytes, but 11"));
    assert!(refusal(&file(1, &"[".repeat(5000), &[])).contains("structured"));
    assert!(refusal(&[MAGIC, &[2, 0], &[255; 4]].concat()).contains("limit"));
    assert!(refusal(b"PK\x03\x04 an archive").contains("not an npy file"));
    assert!(refusal(MAGIC).contains("truncated"));
    assert!(refusal(&file(4, &of("'<f4'", "()"), &[0; 4])).contains("version is 4.0"));
    assert!(refusal(&file(1, &of("'<f4'", "(-1,)"), &[])).contains("'shape'"));
    assert!(refusal(&file(1, &of("'<f4'", "(4294967296, 4294967296)"), &[])).contains("too many elements"));
    assert!(refusal(&file(1, &of("'<f4'", &format!("({})", "1,".repeat(65))), &[0; 4])).contains("rank 65"));
    assert!(refusal(&file(1, &"{".repeat(16), &[])).len() < 300);
}

#[test]
fn every_spelling_that_numpy_reads_is_read() {
    for text in [
        "{'descr': '<u2', 'fortran_order': False, 'shape': (1L, 2L), }",
        "{\"shape\":(1,2,),\n\t\"fortran_order\":False,\"descr\":\"=u2\"}\r\n",
        "{'descr': 'H', 'fortran_order': False, 'shape': (1, 2)}",
        "{'descr': 'uint16', 'fortran_order': False, 'shape': (1, 2)}",
    ] {
        let bytes = file(1, text, &[0; 4]);
        let array = open(&bytes).unwrap();
        assert_eq!((array.dtype, &array.shape[..], array.byte_swapped), (DType::U16, &[1, 2][..], false), "{text}");
    }
}

/// An archive of a folder, and of two bytes named `x`.
fn archive(options: SimpleFileOptions) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.add_directory("notes", options).unwrap();
    zip.start_file("x.npy", options).unwrap();
    zip.write_all(&file(1, "{'descr': '|u1', 'fortran_order': False, 'shape': (2,)}", &[7, 9])).unwrap();
    zip.finish().unwrap().into_inner()
}

fn only_array(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut archive = Archive::open(Cursor::new(bytes))?;
    assert_eq!((archive.name(0), archive.name(1)), (Some("x"), None));
    let array = archive.array(0)?;
    let mut elements = vec![0; array.bytes];
    array.read_into(&mut elements).map(|()| elements)
}

#[test]
fn an_archive_may_be_deflated_and_use_zip64() {
    for method in [CompressionMethod::Stored, CompressionMethod::Deflated] {
        for zip64 in [false, true] {
            let options = SimpleFileOptions::default().compression_method(method).large_file(zip64);
            assert_eq!(only_array(&archive(options)).unwrap(), [7, 9]);
        }
    }
}

#[test]
fn a_shape_that_damage_made_smaller_is_noticed() {
    let mut bytes = archive(SimpleFileOptions::default().compression_method(CompressionMethod::Stored));
    let shape = bytes.windows(4).position(|text| text == b"(2,)").unwrap();
    bytes[shape + 1] = b'1';
    assert!(only_array(&bytes).unwrap_err().to_string().contains("corrupt"));
}
