//! The lines of a text, each given as soon as it has arrived.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs::{Decoder, UTF_8};

use crate::support::error::{Error, IoContext, Result};
use crate::support::text::size;

const BUFFER_BYTES: usize = 1 << 16;
/// The longest line. A million ones, written out, fit.
pub(crate) const MAX_LINE: usize = 4 << 20;
/// A longer line is skipped for this long, and is then taken to be endless.
const MAX_SKIPPED: usize = 64 << 20;
const LINE_ENDS: [char; 2] = ['\r', '\n'];

/// The lines of a text, each given as soon as it has arrived.
///
/// Any line ending will do. The text is UTF-8, or what its byte-order mark says. Other bytes become U+FFFD.
///
/// ```
/// # use rownim::input::Lines;
/// let mut lines = Lines::new(&b"# heaps\r\n3,4,5\r\n"[..], "positions.csv");
/// assert_eq!(lines.nth(1).transpose()?.as_deref(), Some("3,4,5"));
/// assert_eq!(lines.number(), 2);
/// # Ok::<(), rownim::Error>(())
/// ```
pub struct Lines<'a> {
    input: BufReader<Box<dyn Read + 'a>>,
    /// `None` once the input has ended.
    decoder: Option<Decoder>,
    /// What has arrived, and how much of that has been given.
    text: String,
    given: usize,
    name: PathBuf,
    number: u64,
    /// Whether the last line ended with a return, which a line feed may follow.
    after_return: bool,
}

impl<'a> Lines<'a> {
    /// The lines of `input`, which errors call `name`. Nothing is read until one is asked for.
    pub fn new(input: impl Read + 'a, name: impl AsRef<Path>) -> Self {
        let input = BufReader::with_capacity(BUFFER_BYTES, Box::new(input) as Box<dyn Read>);
        let (decoder, name) = (Some(UTF_8.new_decoder()), name.as_ref().to_owned());
        Self { input, decoder, text: String::new(), given: 0, name, number: 0, after_return: false }
    }

    /// The lines of a file, or of standard input for `-`.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Ok(Self::new(io::stdin(), path));
        }
        Ok(Self::new(File::open(path).doing("read", path)?, path))
    }

    /// The number of the last line given, from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// Whether the next line may have to be waited for, so that answers should be flushed first.
    pub fn may_wait(&self) -> bool {
        !self.text[self.given..].trim_start_matches('\n').contains(LINE_ENDS)
    }

    /// Calls `take` on each line, and puts the file and the line's number in its errors.
    pub(crate) fn try_each(mut self, mut take: impl FnMut(&str) -> Result<()>) -> Result<()> {
        while let Some(line) = self.next() {
            let line = line.map_err(|error| error.in_file(&self.name))?;
            take(&line).map_err(|error| error.at_line(self.number).in_file(&self.name))?;
        }
        Ok(())
    }

    /// Waits for more text in place of what has all been given. False at the end.
    fn refill(&mut self) -> io::Result<bool> {
        let Some(decoder) = &mut self.decoder else { return Ok(false) };
        let bytes = self.input.fill_buf()?;
        self.text = String::with_capacity(3 * bytes.len() + 16);
        self.given = 0;
        let (_, read, _) = decoder.decode_to_string(bytes, &mut self.text, bytes.is_empty());
        self.decoder.take_if(|_| bytes.is_empty());
        self.input.consume(read);
        Ok(true)
    }

    /// Of a line that is too long, only enough is kept to show that.
    fn read_line(&mut self) -> io::Result<Option<String>> {
        let mut line = String::new();
        let mut length = 0;
        while self.given < self.text.len() || self.refill()? {
            let mut rest = &self.text[self.given..];
            if !rest.is_empty() && std::mem::take(&mut self.after_return) {
                rest = rest.strip_prefix('\n').unwrap_or(rest);
            }
            let (start, after) = rest.split_at(rest.find(LINE_ENDS).unwrap_or(rest.len()));
            line += if length <= MAX_LINE { start } else { "" };
            length += start.len();
            self.given = self.text.len() - after.len().saturating_sub(1);
            if !after.is_empty() {
                self.after_return = after.starts_with('\r');
                return Ok(Some(line));
            }
            self.decoder.take_if(|_| length > MAX_SKIPPED);
        }
        Ok((length > 0).then_some(line))
    }
}

/// A line of more than 4 MiB is an error of kind [`Input`](crate::ErrorKind::Input), and the lines
/// after it can still be read.
impl Iterator for Lines<'_> {
    type Item = Result<String>;

    fn next(&mut self) -> Option<Result<String>> {
        let line = self.read_line().doing("read", &self.name).transpose()?;
        self.number += 1;
        Some(line.and_then(|line| {
            let too_long = || Error::input(format!("the line is longer than the limit of {}", size(MAX_LINE as u64)));
            // Files that were joined have a mark at the start of each, and DOS ends one with Ctrl-Z.
            let bare = line.trim_matches(['\u{FEFF}', '\u{1A}']);
            if line.len() > MAX_LINE { Err(too_long().at_line(self.number)) } else { Ok(bare.to_owned()) }
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(input: impl Read) -> Vec<String> {
        Lines::new(input, "test").map(|line| line.unwrap_or_else(|_| "too long".into())).collect()
    }

    #[test]
    fn every_way_of_saving_reads_the_same() {
        let utf16: Vec<_> = "\u{FEFF}é\r\n\r\nb\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in ["é\n\nb".as_bytes(), "\u{FEFF}é\r\n\r\nb\r\n".as_bytes(), "é\r\rb\r".as_bytes(), &utf16] {
            assert_eq!(lines(bytes), ["é", "", "b"]);
        }
    }

    #[test]
    fn a_long_line_is_skipped_and_an_endless_one_ends_the_input() {
        assert_eq!(lines(io::repeat(b'1').take(5 << 20).chain(&b"\n2\n"[..])), ["too long", "2"]);
        assert_eq!(lines(io::repeat(b'1')), ["too long"]);
    }
}
