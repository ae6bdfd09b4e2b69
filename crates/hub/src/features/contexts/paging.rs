//! Pages of a subject's contexts. A cursor holds the place of a page's last row, and only its one
//! spelling is taken.

use muster_protocol::{Error, PageQuery, ReviewContext, ReviewContextList, ReviewId};
use muster_store::{ChannelRecord, bad_cursor, page_rows};

use crate::{Hub, access::Acting};

const DEFAULT_ROWS: u32 = 20;
const MOST_ROWS: u32 = 100;

type Place = (i64, ReviewId);

fn place(context: &ReviewContext) -> Place {
    (context.updated_at.millis(), context.id.clone())
}

fn write_cursor((millis, id): &Place) -> String {
    hex::encode(format!("{millis} {id}"))
}

fn read_cursor(cursor: &str) -> Option<Place> {
    let text = String::from_utf8(hex::decode(cursor).ok()?).ok()?;
    let (millis, id) = text.split_once(' ')?;
    Some((millis.parse().ok()?, id.parse().ok()?)).filter(|place| write_cursor(place) == cursor)
}

/// Other agents' paths are left out.
pub(crate) async fn page_for_agent(
    hub: &Hub,
    acting: &Acting,
    subject: &ChannelRecord,
    query: &PageQuery,
) -> Result<ReviewContextList, Error> {
    let limit = page_rows(query.limit, DEFAULT_ROWS, MOST_ROWS)?;
    let cursor = query.cursor.as_deref().filter(|cursor| !cursor.is_empty());
    let after = cursor.map(|cursor| read_cursor(cursor).ok_or_else(bad_cursor)).transpose()?;
    let mut contexts = hub.store.contexts(subject).await?;
    contexts.retain(|context| after.as_ref().is_none_or(|after| place(context) < *after));
    let has_more = contexts.len() > limit;
    contexts.truncate(limit);
    for context in contexts.iter_mut().filter(|it| it.source_agent_id != acting.agent.id) {
        context.root_path = None;
    }
    let next_cursor = contexts.last().filter(|_| has_more).map(|last| write_cursor(&place(last)));
    Ok(ReviewContextList { contexts, has_more, next_cursor })
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_cursor_reads_back_and_no_other_spelling_of_it_does(millis in 0..i64::MAX) {
            let place = (millis, ReviewId::generate());
            let cursor = write_cursor(&place);
            prop_assert_eq!(read_cursor(&cursor), Some(place));
            for other in [cursor.to_uppercase(), format!("30{cursor}"), format!("2b{cursor}"), format!("{cursor}2")] {
                prop_assert_eq!(read_cursor(&other), None);
            }
        }
    }
}
