//! The PE file's metadata: tables, heaps and method bodies.

use std::ops::Range;
use std::sync::Arc;

pub const TYPE_REF: usize = 0x01;
pub const TYPE_DEF: usize = 0x02;
pub const FIELD: usize = 0x04;
pub const METHOD: usize = 0x06;
pub const PARAM: usize = 0x08;
pub const INTERFACE_IMPL: usize = 0x09;
pub const MEMBER_REF: usize = 0x0a;
pub const CONSTANT: usize = 0x0b;
pub const CUSTOM_ATTRIBUTE: usize = 0x0c;
pub const STANDALONE_SIG: usize = 0x11;
pub const PROPERTY_MAP: usize = 0x15;
pub const PROPERTY: usize = 0x17;
pub const TYPE_SPEC: usize = 0x1b;
pub const ASSEMBLY_REF: usize = 0x23;
pub const NESTED_CLASS: usize = 0x29;
pub const GENERIC_PARAM: usize = 0x2a;
pub const METHOD_SPEC: usize = 0x2b;
const TABLES: usize = 0x2d;
const UNUSED: usize = 63;

/// A table, and a row in it counted from 1.
pub type Token = (usize, u32);

pub fn token(bits: u32) -> Token {
    ((bits >> 24) as usize, bits & 0xff_ffff)
}

#[derive(Clone, Copy)]
enum Column {
    Two,
    Four,
    Text,
    Guid,
    Blob,
    /// A row of one of these tables; the low bits say which.
    Row(&'static [usize]),
}

fn columns(table: usize) -> &'static [Column] {
    use Column::{Blob, Four, Guid, Row, Text, Two};
    const TYPE: Column = Row(&[TYPE_DEF, TYPE_REF, TYPE_SPEC]);
    const CALLABLE: Column = Row(&[METHOD, MEMBER_REF]);
    const OWNER: Column = Row(&[TYPE_DEF]);
    const FILE: Column = Row(&[0x26, ASSEMBLY_REF, 0x27]);
    const ANNOTATED: Column =
        Row(&[6, 4, 1, 2, 8, 9, 10, 0, 14, 23, 20, 17, 26, 27, 32, 35, 38, 39, 40, 42, 44, 43]);
    match table {
        0x00 => &[Two, Text, Guid, Guid, Guid],
        TYPE_REF => &[Row(&[0, 0x1a, ASSEMBLY_REF, TYPE_REF]), Text, Text],
        TYPE_DEF => &[Four, Text, Text, TYPE, Row(&[FIELD]), Row(&[METHOD])],
        FIELD | PROPERTY => &[Two, Text, Blob],
        METHOD => &[Four, Two, Two, Text, Blob, Row(&[PARAM])],
        PARAM => &[Two, Two, Text],
        INTERFACE_IMPL => &[OWNER, TYPE],
        MEMBER_REF => &[Row(&[TYPE_DEF, TYPE_REF, 0x1a, METHOD, TYPE_SPEC]), Text, Blob],
        CONSTANT => &[Two, Row(&[FIELD, PARAM, PROPERTY]), Blob],
        CUSTOM_ATTRIBUTE => &[ANNOTATED, Row(&[UNUSED, UNUSED, METHOD, MEMBER_REF, UNUSED]), Blob],
        0x0d => &[Row(&[FIELD, PARAM]), Blob],
        0x0e => &[Two, Row(&[TYPE_DEF, METHOD, 0x20]), Blob],
        0x0f => &[Two, Four, OWNER],
        0x10 | 0x1d => &[Four, Row(&[FIELD])],
        STANDALONE_SIG | TYPE_SPEC => &[Blob],
        0x12 => &[OWNER, Row(&[0x14])],
        0x14 => &[Two, Text, TYPE],
        PROPERTY_MAP => &[OWNER, Row(&[PROPERTY])],
        0x18 => &[Two, Row(&[METHOD]), Row(&[0x14, PROPERTY])],
        0x19 => &[OWNER, CALLABLE, CALLABLE],
        0x1a => &[Text],
        0x1c => &[Two, Row(&[FIELD, METHOD]), Text, Row(&[0x1a])],
        0x20 => &[Four, Two, Two, Two, Two, Four, Blob, Text, Text],
        ASSEMBLY_REF => &[Two, Two, Two, Two, Four, Blob, Text, Text, Blob],
        0x26 => &[Four, Text, Blob],
        0x27 => &[Four, Four, Text, Text, FILE],
        0x28 => &[Four, Four, Text, FILE],
        NESTED_CLASS => &[OWNER, OWNER],
        GENERIC_PARAM => &[Two, Two, Row(&[TYPE_DEF, METHOD]), Text],
        METHOD_SPEC => &[CALLABLE, Blob],
        0x2c => &[Row(&[GENERIC_PARAM]), TYPE],
        _ => &[],
    }
}

fn tag_bits(tables: &[usize]) -> u32 {
    tables.len().next_power_of_two().trailing_zeros()
}

/// Little-endian reads that fail at the end of the bytes.
#[derive(Clone, Copy)]
pub struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    pub fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    pub fn unsigned(&mut self, length: usize) -> Option<u64> {
        Some(self.take(length)?.iter().rev().fold(0, |number, byte| number << 8 | u64::from(*byte)))
    }

    pub fn signed(&mut self, length: usize) -> Option<i64> {
        let spare = 64 - 8 * length as u32;
        Some((self.unsigned(length)? << spare) as i64 >> spare)
    }

    pub fn byte(&mut self) -> Option<u8> {
        Some(self.take(1)?[0])
    }

    pub fn compressed(&mut self) -> Option<u32> {
        let first = u32::from(self.byte()?);
        let (more, mask) = if first < 0x80 {
            (0, 0x7f)
        } else if first < 0xc0 {
            (1, 0x3f)
        } else {
            (3, 0x1f)
        };
        Some(
            self.take(more)?
                .iter()
                .fold(first & mask, |number, byte| number << 8 | u32::from(*byte)),
        )
    }

    pub fn counted(&mut self) -> Option<&'a [u8]> {
        let length = self.compressed()?;
        self.take(length as usize)
    }
}

#[derive(Default)]
struct Table {
    start: usize,
    rows: u32,
    widths: Vec<usize>,
}

#[derive(Default)]
pub struct Image {
    bytes: Arc<[u8]>,
    /// Each section's addresses, and where it starts in the file.
    sections: Vec<(Range<usize>, usize)>,
    entry_point: u32,
    strings: usize,
    user_strings: usize,
    blobs: usize,
    tables: Vec<Table>,
}

impl Image {
    pub fn read(bytes: Arc<[u8]>) -> Option<Image> {
        let number =
            |at: usize, length: usize| Some(Cursor(bytes.get(at..)?).unsigned(length)? as usize);
        let header = number(0x3c, 4).filter(|&at| number(at, 4) == Some(0x4550))?;
        let optional = header + 24;
        let mut image = Image { bytes: bytes.clone(), ..Image::default() };
        for index in 0..number(header + 6, 2)? {
            let section = optional + number(header + 20, 2)? + index * 40;
            let address = number(section + 12, 4)?;
            image
                .sections
                .push((address..address + number(section + 16, 4)?, number(section + 20, 4)?));
        }
        let directories = optional + if number(optional, 2)? == 0x20b { 112 } else { 96 };
        let runtime = image.offset(number(directories + 14 * 8, 4)?)?;
        image.entry_point = number(runtime + 20, 4)? as u32;
        let root = image
            .offset(number(runtime + 8, 4)?)
            .filter(|&at| number(at, 4) == Some(0x424a_5342))?;
        let mut stream = root + 20 + number(root + 12, 4)?;
        let mut tables = None;
        for _ in 0..number(stream - 2, 2)? {
            let start = root + number(stream, 4)?;
            let name = bytes.get(stream + 8..)?.split(|byte| *byte == 0).next()?;
            match name {
                b"#~" => tables = Some(start),
                b"#Strings" => image.strings = start,
                b"#US" => image.user_strings = start,
                b"#Blob" => image.blobs = start,
                _ => {}
            }
            stream += 8 + (name.len() + 1).next_multiple_of(4);
        }
        image.read_tables(tables?)?;
        Some(image)
    }

    fn read_tables(&mut self, start: usize) -> Option<()> {
        let mut cursor = Cursor(self.bytes.get(start + 6..)?);
        let wide_heaps = cursor.unsigned(2)?;
        let present = cursor.unsigned(8)?;
        cursor.take(8)?;
        let rows: Vec<u64> = (0..64)
            .map(|table| if present >> table & 1 == 1 { cursor.unsigned(4) } else { Some(0) })
            .collect::<Option<_>>()?;
        for table in 0..TABLES {
            let is_wide = |column: &Column| match column {
                Column::Two => false,
                Column::Four => true,
                Column::Text => wide_heaps & 1 != 0,
                Column::Guid => wide_heaps & 2 != 0,
                Column::Blob => wide_heaps & 4 != 0,
                Column::Row(tables) => {
                    tables.iter().any(|&table| rows[table] >= 1 << (16 - tag_bits(tables)))
                }
            };
            let widths: Vec<usize> =
                columns(table).iter().map(|column| if is_wide(column) { 4 } else { 2 }).collect();
            if widths.is_empty() && rows[table] > 0 {
                return None;
            }
            let start = self.bytes.len() - cursor.0.len();
            cursor.take(widths.iter().sum::<usize>() * rows[table] as usize)?;
            self.tables.push(Table { start, rows: rows[table] as u32, widths });
        }
        Some(())
    }

    fn offset(&self, address: usize) -> Option<usize> {
        self.sections
            .iter()
            .find(|(range, _)| range.contains(&address))
            .map(|(range, start)| start + address - range.start)
    }

    pub fn rows(&self, table: usize) -> Range<u32> {
        1..self.tables[table].rows + 1
    }

    pub fn number(&self, (table, row): Token, column: usize) -> Option<u32> {
        let table = self.tables.get(table).filter(|table| (1..=table.rows).contains(&row))?;
        let at = table.start
            + (row as usize - 1) * table.widths.iter().sum::<usize>()
            + table.widths.get(..column)?.iter().sum::<usize>();
        Some(Cursor(self.bytes.get(at..)?).unsigned(*table.widths.get(column)?)? as u32)
    }

    pub fn link(&self, row: Token, column: usize) -> Option<Token> {
        let bits = self.number(row, column)?;
        let Column::Row(tables) = columns(row.0)[column] else {
            return None;
        };
        Some((
            *tables.get(bits as usize & ((1 << tag_bits(tables)) - 1))?,
            bits >> tag_bits(tables),
        ))
    }

    pub fn text(&self, row: Token, column: usize) -> Option<&str> {
        const LONGEST_NAME: usize = 4096;
        let rest = self.bytes.get(self.strings + self.number(row, column)? as usize..)?;
        std::str::from_utf8(&rest[..memchr::memchr(0, &rest[..rest.len().min(LONGEST_NAME)])?]).ok()
    }

    pub fn blob(&self, row: Token, column: usize) -> Option<Cursor<'_>> {
        Cursor(self.bytes.get(self.blobs + self.number(row, column)? as usize..)?)
            .counted()
            .map(Cursor)
    }

    pub fn user_string(&self, offset: u32) -> Option<String> {
        utf16(Cursor(self.bytes.get(self.user_strings + offset as usize..)?).counted()?)
    }

    /// The run of rows that a row owns, which ends where the next row's begins.
    pub fn owned(&self, row: Token, column: usize) -> Option<Range<u32>> {
        let (table, first) = self.link(row, column)?;
        let end = self.rows(table).end;
        Some(first..self.number((row.0, row.1 + 1), column).unwrap_or(end).min(end))
    }

    pub fn mentions(&self, text: &str) -> bool {
        memchr::memmem::find(&self.bytes, text.as_bytes()).is_some()
    }

    pub fn entry_point(&self) -> Option<u32> {
        Some(token(self.entry_point)).filter(|(table, _)| *table == METHOD).map(|(_, row)| row)
    }

    /// The names and versions of the assemblies that it uses.
    pub fn references(&self) -> impl Iterator<Item = (String, String)> {
        self.rows(ASSEMBLY_REF).filter_map(|row| {
            let part = |column| self.number((ASSEMBLY_REF, row), column);
            Some((
                self.text((ASSEMBLY_REF, row), 6)?.to_owned(),
                format!("{}.{}.{}", part(0)?, part(1)?, part(2)?),
            ))
        })
    }

    /// A method's instructions, and the row that declares its local variables.
    pub fn body(&self, method: u32) -> Option<(&[u8], Token)> {
        let mut cursor =
            Cursor(self.bytes.get(self.offset(self.number((METHOD, method), 0)? as usize)?..)?);
        let first = cursor.byte()?;
        if first & 3 == 2 {
            return Some((cursor.take(usize::from(first >> 2))?, (STANDALONE_SIG, 0)));
        }
        cursor.take(3)?;
        let length = cursor.unsigned(4)?;
        let locals = cursor.unsigned(4)?;
        Some((cursor.take(length as usize)?, token(locals as u32)))
    }

    /// A method's exception handlers, the innermost first.
    pub fn clauses(&self, method: u32) -> Option<Vec<Clause>> {
        const FAT_WITH_SECTIONS: u8 = 0x0b;
        const FAT_SECTION: u8 = 0x40;
        const HEADER_BYTES: usize = 12;
        let bytes = self.bytes.get(self.offset(self.number((METHOD, method), 0)? as usize)?..)?;
        if bytes.first()? & FAT_WITH_SECTIONS != FAT_WITH_SECTIONS {
            return Some(Vec::new());
        }
        let end_of_code = HEADER_BYTES + self.body(method)?.0.len();
        let mut cursor = Cursor(bytes.get(end_of_code.next_multiple_of(4)..)?);
        let is_fat = cursor.byte()? & FAT_SECTION != 0;
        let size = cursor.unsigned(3)? as usize;
        let (count, word, length) =
            if is_fat { (size / 24, 4, 4) } else { (size % 256 / 12, 2, 1) };
        let clause = |_| {
            let flags = cursor.unsigned(word)?;
            let mut range = || {
                let start = cursor.unsigned(word)? as usize;
                Some(start..start + cursor.unsigned(length)? as usize)
            };
            let guarded = range()?;
            let handler = range()?;
            let detail = cursor.unsigned(4)?;
            let handling = match flags {
                0 => Handling::Catch(token(detail as u32)),
                1 => Handling::Filter(detail as usize),
                2 => Handling::Finally,
                _ => Handling::Fault,
            };
            Some(Clause { guarded, handler, handling })
        };
        (0..count).map(clause).collect()
    }
}

#[derive(Clone)]
pub struct Clause {
    pub guarded: std::ops::Range<usize>,
    pub handler: std::ops::Range<usize>,
    pub handling: Handling,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Handling {
    Catch(Token),
    /// The offset of the code that decides.
    Filter(usize),
    Finally,
    /// A `finally` that runs only for an exception.
    Fault,
}

pub fn utf16(bytes: &[u8]) -> Option<String> {
    String::from_utf16(
        &bytes.as_chunks().0.iter().map(|pair| u16::from_le_bytes(*pair)).collect::<Vec<_>>(),
    )
    .ok()
}
