//! Zip and tar, told apart by content.

use std::cell::Cell;
use std::io::{self, BufRead, Read, Seek, SeekFrom};

use bzip2::bufread::MultiBzDecoder;
use flate2::bufread::MultiGzDecoder;
use liblzma::bufread::XzDecoder;
use liblzma::stream::{CONCATENATED, Stream};
use tar::EntryType;

use crate::Problem;
use crate::collect::{Collector, Halt};

const MAX_ARCHIVE_BYTES: u64 = 512 << 20;
/// A zip's directory, or the headers of one tar entry. Both libraries hold these in memory.
const MAX_INDEX_BYTES: u64 = 32 << 20;
/// An xz file states how much its decoder must allocate. `xz -9` asks for 65 MiB.
const MAX_DECODER_BYTES: u64 = 256 << 20;

pub fn check_size(source: &mut impl Seek) -> Result<(), Halt> {
    if source.seek(SeekFrom::End(0))? > MAX_ARCHIVE_BYTES {
        return Err(Problem::refused(format!(
            "the archive is larger than {} MiB",
            MAX_ARCHIVE_BYTES >> 20
        ))
        .into());
    }
    Ok(source.rewind()?)
}

pub fn read(mut source: impl BufRead + Seek, collector: &mut Collector) -> Result<(), Halt> {
    source.rewind()?;
    match source.fill_buf()? {
        [b'P', b'K', ..] => read_zip(source, collector),
        [0x1f, 0x8b, ..] => read_compressed_tar(MultiGzDecoder::new(source), collector),
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => {
            read_compressed_tar(MultiBzDecoder::new(source), collector)
        }
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => {
            let stream = Stream::new_stream_decoder(MAX_DECODER_BYTES, CONCATENATED);
            let stream = stream.map_err(io::Error::from)?;
            read_compressed_tar(XzDecoder::new_stream(source, stream), collector)
        }
        head if head.get(257..262) == Some(b"ustar") => read_tar(source, collector),
        [] => Err(Problem::failed("the file is empty").into()),
        _ => Err(Problem::failed("the file is not a zip or a tar").into()),
    }
}

fn read_compressed_tar(mut decoder: impl Read, collector: &mut Collector) -> Result<(), Halt> {
    let decoder: &mut dyn Read = &mut decoder;
    read_tar(io::BufReader::with_capacity(1 << 16, decoder), collector)
}

fn read_tar(source: impl Read, collector: &mut Collector) -> Result<(), Halt> {
    // Headers draw on one allowance for the whole archive, which each entry tops up by its own
    // honest cost.
    let allowance = Cell::new(MAX_INDEX_BYTES);
    let mut archive = tar::Archive::new(Metered { source, allowance: &allowance });
    for entry in archive.entries()? {
        let mut entry = entry?;
        let size = entry.size();
        collector.entry(size)?;
        allowance.set(allowance.get().min(MAX_INDEX_BYTES) + size + 4096);
        let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let target =
            String::from_utf8_lossy(&entry.link_name_bytes().unwrap_or_default()).into_owned();
        match entry.header().entry_type() {
            EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse
                if !path.ends_with('/') =>
            {
                collector.file(&path, size, || Ok(&mut entry))?;
            }
            EntryType::Symlink => collector.symbolic_link(&path, &target),
            EntryType::Link => collector.link(&path, &target),
            EntryType::XGlobalHeader => {}
            _ => _ = collector.checked(&path),
        }
        while io::copy(&mut entry.by_ref().take(16 << 20), &mut io::sink())? > 0 {
            if (collector.options.should_stop)() {
                return Err(Halt::Stopped);
            }
        }
    }
    // The gzip checksum comes last. What follows the first member's end is padding, which tar tools
    // ignore too.
    match io::copy(&mut archive.into_inner(), &mut io::sink()) {
        Err(error) if !error.to_string().contains("invalid gzip header") => Err(error.into()),
        _ => Ok(()),
    }
}

fn read_zip(source: impl Read + Seek, collector: &mut Collector) -> Result<(), Halt> {
    let allowance = Cell::new(MAX_INDEX_BYTES);
    let mut archive =
        zip::ZipArchive::new(Metered { source, allowance: &allowance }).map_err(zip_error)?;
    // Entries that overlap could otherwise make a small file slow to read.
    allowance.set(2 * MAX_ARCHIVE_BYTES);
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(zip_error)?;
        let path = String::from_utf8_lossy(entry.name_raw()).into_owned();
        let size = entry.size();
        let is_folder = entry.is_dir();
        let is_link = entry.is_symlink();
        drop(entry);
        collector.entry(size)?;
        let archive = &mut archive;
        if is_folder {
            collector.checked(&path);
        } else if is_link {
            collector.symbolic_link(
                &path,
                &io::read_to_string(archive.by_index(index).map_err(zip_error)?.take(4096))?,
            );
        } else {
            collector.file(&path, size, move || archive.by_index(index).map_err(zip_error))?;
        }
    }
    Ok(())
}

fn zip_error(error: zip::result::ZipError) -> Halt {
    match error {
        zip::result::ZipError::Io(error) => error.into(),
        error => io::Error::other(error.to_string()).into(),
    }
}

/// A reader that fails once it has given as many bytes as it is allowed.
struct Metered<'a, R> {
    source: R,
    allowance: &'a Cell<u64>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        let left = self.allowance.get().checked_sub(count as u64).ok_or_else(|| {
            let reason = format!(
                "the archive's headers and padding take more than {} MiB",
                MAX_INDEX_BYTES >> 20
            );
            io::Error::new(io::ErrorKind::QuotaExceeded, reason)
        })?;
        self.allowance.set(left);
        Ok(count)
    }
}

impl<R: Seek> Seek for Metered<'_, R> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.source.seek(position)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        self.source.stream_position()
    }
}
