//! Excel workbooks: the one sheet that holds the table.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use calamine::{DataRef, Dimensions, Reader as _, SheetType, SheetVisible, Xlsx};

use super::dialect::{FIRST_ROWS, HeaderRow, find_header};
use super::reader::{Head, IsKnown, Reader, Unreadable, guarded};
use super::stream::{self, Bounded};
use crate::config::Dialect;
use crate::input::hint;
use crate::input::limits;
use crate::input::table::cells::Cause;
use crate::input::table::{Extent, Slot, in_cell};
use crate::text;

type Workbook = Xlsx<BufReader<File>>;

pub(super) struct Excel {
    path: PathBuf,
    workbook: RefCell<Workbook>,
    sheet: Sheet,
}

struct Sheet {
    name: String,
    header: HeaderRow,
    /// The empty columns to the left of the table.
    margin: usize,
    skip_lines: usize,
}

fn damaged(fault: impl std::fmt::Display) -> Cause {
    hint::damaged("workbook", fault).with_advice("If it has a password, save it without one.")
}

pub(super) fn open(path: &Path, dialect: &Dialect, is_known: IsKnown) -> Result<(Head, Excel), Unreadable> {
    if path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"~$")) {
        return Err(Unreadable::NotTable("it is the lock file that Excel writes while a workbook is open".into()));
    }
    let archive =
        zip::ZipArchive::new(BufReader::new(File::open(path)?)).map_err(|fault| Unreadable::Broken(damaged(fault)))?;
    if archive.decompressed_size().unwrap_or(0) > limits::expanded(path.metadata()?.len()).into() {
        return Err(Unreadable::Broken(limits::EXPANDS_TOO_FAR.into()));
    }
    let mut workbook =
        Xlsx::new(BufReader::new(File::open(path)?)).map_err(|fault| Unreadable::Broken(damaged(fault)))?;
    let mut sheets = Vec::new();
    for about in workbook.sheets_metadata().to_vec() {
        if about.typ == SheetType::WorkSheet && about.visible == SheetVisible::Visible {
            sheets.extend(survey(&mut workbook, about.name, dialect, is_known).map_err(Unreadable::Broken)?);
        }
    }
    // A stable sort: of sheets with no known names, the first is taken.
    sheets.sort_by_key(|sheet| std::cmp::Reverse(sheet.header.known.min(2)));
    if sheets.get(1).is_some_and(|second| second.header.known > 1) {
        let names =
            text::quoted_list(sheets.iter().filter(|sheet| sheet.header.known > 1).map(|sheet| &sheet.name), 10);
        return Err(Unreadable::Broken(
            format!("the sheets {names} each look like predictions. Save each as a file of its own").into(),
        ));
    }
    let sheet = sheets.into_iter().next().ok_or(Unreadable::Empty)?;
    let format = format!("Excel, sheet {}", text::name(&sheet.name));
    let head = Head { names: sheet.header.names.clone(), named: sheet.header.named, format, ..Head::default() };
    Ok((head, Excel { path: path.to_owned(), workbook: RefCell::new(workbook), sheet }))
}

fn survey(workbook: &mut Workbook, name: String, dialect: &Dialect, is_known: IsKnown) -> Result<Option<Sheet>, Cause> {
    let (mut rows, skip_lines) = (Vec::new(), dialect.skip_lines.unwrap_or(0) as usize);
    each_row(workbook, &name, |number, cells| {
        rows.extend((number > skip_lines).then(|| cells.to_vec()));
        Ok(rows.len() < FIRST_ROWS)
    })?;
    let Some(margin) = rows.iter().filter_map(|row| row.iter().position(|cell| !cell.is_empty())).min() else {
        return Ok(None);
    };
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    for row in &mut rows {
        row.resize(width, String::new());
        row.drain(..margin);
    }
    Ok(Some(Sheet { name, header: find_header(&rows, dialect.header, false, is_known), margin, skip_lines }))
}

/// Hands `visit` each row that is not blank, with its number, for as long as it returns true.
fn each_row(
    workbook: &mut Workbook,
    sheet: &str,
    mut visit: impl FnMut(usize, &[String]) -> Result<bool, Cause>,
) -> Result<(), Cause> {
    let mut reader = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    let (mut number, mut cells) = (0, Vec::new());
    while let Some(cell) = reader.next_cell().map_err(damaged)? {
        let (row, column) = cell.get_position();
        let (row, column, text) = (row as usize + 1, column as usize, text_of(cell.get_value()));
        if row != number && !cells.is_empty() && !visit(number, &std::mem::take(&mut cells))? {
            return Ok(());
        }
        number = row;
        if column >= limits::COLUMNS {
            return Err(limits::TOO_MANY_COLUMNS.into());
        } else if !text.is_empty() {
            cells.resize(cells.len().max(column + 1), String::new());
            cells[column] = text;
        }
    }
    if cells.is_empty() { Ok(()) } else { visit(number, &cells).map(drop) }
}

/// A float prints so that it reads back the same. A formula's error is an empty cell.
fn text_of(value: &DataRef) -> String {
    match value {
        DataRef::Int(value) => value.to_string(),
        DataRef::Float(value) => value.to_string(),
        DataRef::Bool(value) => value.to_string(),
        DataRef::SharedString(text) => text.trim().to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.trim().to_owned(),
        DataRef::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
        DataRef::Error(_) | DataRef::Empty => String::new(),
    }
}

/// Reads every entry to its end, where its checksum is compared. True if formulas are left for Excel to calculate.
fn verify(path: &Path) -> io::Result<bool> {
    let mut archive = zip::ZipArchive::new(BufReader::new(File::open(path)?))?;
    let (mut left, mut settings) = (limits::expanded(path.metadata()?.len()), Vec::new());
    for index in 0..archive.len() {
        let mut entry = Bounded { bytes: archive.by_index(index)?, left };
        if entry.bytes.name().is_ok_and(|name| name == "xl/workbook.xml") {
            entry.read_to_end(&mut settings)?;
        } else {
            io::copy(&mut entry, &mut io::sink())?;
        }
        left = entry.left;
    }
    Ok(memchr::memmem::find(&settings, b"fullCalcOnLoad=\"1\"").is_some())
}

impl Excel {
    /// Libraries that cannot calculate a formula store 0, or nothing, as its result.
    fn check_formulas(&self, slots: &[Slot]) -> Result<(), Cause> {
        let Sheet { name, header, margin, .. } = &self.sheet;
        let mut workbook = self.workbook.borrow_mut();
        let mut reader = workbook.worksheet_cells_reader(name).map_err(damaged)?;
        let mut first_uncalculated = None;
        while let Some(cell) = reader.next_cell_with_formula().map_err(damaged)? {
            let slot =
                slots.iter().find(|slot| margin + slot.column == cell.pos.1 as usize && !slot.builder.is_optional());
            match slot.filter(|_| cell.formula.is_some()) {
                Some(_) if !matches!(&*text_of(&cell.value), "0" | "") => return Ok(()),
                Some(slot) => _ = first_uncalculated.get_or_insert((cell.pos.0 + 1, slot.column)),
                None => {}
            }
        }
        let cause = Cause::new("its formula was never calculated")
            .with_advice("Open the workbook in a spreadsheet program, recalculate and save it.");
        first_uncalculated
            .map_or(Ok(()), |(row, column)| Err(in_cell(&format!("row {row}"), &header.names, column, cause)))
    }

    /// The last row of each run of cells that is merged downwards, by its first row and its column.
    fn merged(&self) -> Result<HashMap<(usize, usize), usize>, Cause> {
        let regions = self.workbook.borrow_mut().merge_cells_by_sheet_name(&self.sheet.name).map_err(damaged)?;
        let run = |Dimensions { start, end }| ((start.0 as usize + 1, start.1 as usize), end.0 as usize + 1);
        Ok(regions.into_iter().map(run).collect())
    }

    fn read(&self, slots: &mut [Slot], sample: Option<usize>) -> Result<Extent, Cause> {
        let Sheet { name, header, margin, skip_lines } = &self.sheet;
        let (mut extent, mut merged) = (Extent::default(), HashMap::new());
        if sample.is_none() {
            if verify(&self.path).map_err(damaged)? {
                self.check_formulas(slots)?;
            }
            merged = self.merged()?;
            extent.sha256 = stream::sha256(&self.path).map_err(|cause| cause.to_string())?;
        }
        // Empty rows count only if every column may be blank.
        let may_be_blank = |column| slots.iter().any(|slot| slot.column == column && slot.builder.takes_blanks);
        let keeps_gaps = (0..header.names.len()).all(may_be_blank);
        // pandas merges the cells of an index that repeat the one above.
        let mut carried = vec![(0, String::new()); slots.len()];
        let mut push = |number: usize, cells: &[String]| {
            for (Slot { column, builder }, (last_row, above)) in slots.iter_mut().zip(&mut carried) {
                let own = cells.get(margin + *column).map_or("", String::as_str);
                if let Some(&end) = merged.get(&(number, margin + *column)) {
                    (*last_row, *above) = (end, own.to_owned());
                }
                builder
                    .push_text(if number <= *last_row { above } else { own }.as_bytes())
                    .map_err(|cause| in_cell(&format!("row {number}"), &header.names, *column, cause))?;
            }
            extent.places.note(extent.rows, number);
            extent.rows += 1;
            Ok::<_, Cause>(sample != Some(extent.rows))
        };
        let (mut rows_above, mut previous) = (0..header.rows_above, None);
        each_row(&mut self.workbook.borrow_mut(), name, |number, cells| {
            let gap =
                previous.replace(number).filter(|_| keeps_gaps).map_or(0..0, |above| above + 1..number.min(1 << 20));
            if number <= *skip_lines || rows_above.next().is_some() {
                return Ok(true);
            }
            for blank in gap {
                push(blank, &[])?;
            }
            push(number, cells)
        })?;
        Ok(extent)
    }
}

impl Reader for Excel {
    fn load(&self, slots: &mut [Slot], sample: Option<usize>) -> Result<Extent, Cause> {
        guarded(|| self.read(slots, sample))?
    }
}
