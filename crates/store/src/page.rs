//! What every paged list does with its limit and its cursor.

use muster_protocol::Error;

pub(crate) const PAGE_ROWS: u32 = 100;

/// A limit above `most` counts as `most`.
pub fn page_rows(asked: Option<u32>, default: u32, most: u32) -> Result<usize, Error> {
    match asked.unwrap_or(default) {
        0 => Err(Error::invalid("The limit must be at least 1.")),
        limit => Ok(limit.min(most) as usize),
    }
}

pub fn bad_cursor() -> Error {
    Error::invalid("The cursor is not one that this list gave out.")
        .with_hint("Pass the nextCursor of the page before, or none for the first page.")
}

/// The ordinal below which a list goes on.
pub(crate) fn ordinal_cursor(cursor: Option<&str>) -> Result<i64, Error> {
    cursor.map_or(Ok(i64::MAX), str::parse).map_err(|_| bad_cursor())
}
