//! Decompresses a whole zstd file, which is a series of independently compressed frames. The reader
//! that `ruzstd` provides stops after the first frame, and verifies no checksum.

use std::io::{self, BufRead, Read};

use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

/// Tells whether `head`, the first bytes of a file, starts with one of zstd's magic numbers: that
/// of a data frame, or that of a skippable (metadata) frame, which `pzstd` writes first.
pub fn is_compressed(head: &[u8]) -> bool {
    matches!(head, [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..])
}

/// Tells whether a file's first frame ends in a checksum of its content. That frame must be a data
/// frame. `head` is the file's first bytes, and the byte after the four of the magic number holds
/// the frame's flags.
pub fn has_checksum(head: &[u8]) -> bool {
    const CHECKSUM_FLAG: u8 = 0b100;
    head.get(4).is_some_and(|descriptor| descriptor & CHECKSUM_FLAG != 0)
}

/// A reader that gives the decompressed content of every frame in its input, one after another.
pub struct Frames<R> {
    input: R,
    decoder: FrameDecoder,
}

impl<R: BufRead> Frames<R> {
    pub fn new(input: R) -> Self {
        Self { input, decoder: FrameDecoder::new() }
    }

    /// Fails if the frame that has just been read stores a checksum that does not match its
    /// content.
    fn verify_frame(&self) -> io::Result<()> {
        let stored = self.decoder.get_checksum_from_data();
        if stored.is_some() && stored != self.decoder.get_calculated_checksum() {
            return Err(io::Error::other("it is damaged: its checksum is wrong"));
        }
        Ok(())
    }

    /// Reads the next frame's header. If the frame is a skippable one, its content is discarded.
    fn start_frame(&mut self) -> io::Result<()> {
        match self.decoder.reset(&mut self.input) {
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length,
                ..
            })) => {
                io::copy(&mut self.input.by_ref().take(length.into()), &mut io::sink()).map(drop)
            }
            result => result.map_err(io::Error::other),
        }
    }
}

impl<R: BufRead> Read for Frames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.decoder.can_collect() == 0 {
            if !self.decoder.is_finished() {
                let amount = BlockDecodingStrategy::UptoBytes(buffer.len());
                self.decoder.decode_blocks(&mut self.input, amount).map_err(io::Error::other)?;
                continue;
            }
            self.verify_frame()?;
            if self.input.fill_buf()?.is_empty() {
                return Ok(0);
            }
            self.start_frame()?;
        }
        self.decoder.read(buffer)
    }
}
