//! Many blobs from one git, one at a time. A blob that git chokes on fails alone.

use std::{collections::VecDeque, io};

use muster_process::Child;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    process::ChildStdout,
    task::JoinHandle,
};

use super::{Reader, VERSION_BYTES};
use crate::{
    Oid,
    command::{Site, last_words},
    error::{GitError, Result},
    folder::finished,
    object::batch_header,
};

const PIPE_BYTES: usize = 64 << 10;

#[derive(Debug)]
pub enum Blob {
    Bytes(Vec<u8>),
    TooLarge(u64),
    /// Not in this clone, or damaged. Holds what git said, if anything.
    Unavailable(String),
}

pub struct Blobs {
    site: Site,
    waiting: VecDeque<Oid>,
    batch: Option<Batch>,
}

struct Batch {
    answers: BufReader<ChildStdout>,
    complaints: JoinHandle<String>,
    child: Child,
}

impl Reader {
    pub fn blobs(&self, ids: impl IntoIterator<Item = Oid>) -> Blobs {
        Blobs { site: self.site().clone(), waiting: ids.into_iter().collect(), batch: None }
    }
}

impl Blobs {
    /// The blob of the next id.
    pub async fn next(&mut self) -> Result<Blob> {
        let mut batch = match self.batch.take() {
            Some(batch) => batch,
            None => self.start().await?,
        };
        self.waiting.pop_front();
        let Ok(blob) = read_answer(&mut batch.answers).await else {
            batch.child.end().await;
            return Ok(Blob::Unavailable(last_words(&finished(batch.complaints).await).to_owned()));
        };
        if self.waiting.is_empty() {
            // Ending a git that is about to exit would cost a read of the process table.
            tokio::spawn(async move { batch.child.wait().await });
        } else {
            self.batch = Some(batch);
        }
        Ok(blob)
    }

    async fn start(&self) -> Result<Batch> {
        let mut child = self.site.git(&["cat-file", "--batch", "--buffer"]).spawn().await?;
        let (Some(mut input), Some(output), Some(mut errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(GitError::Unreadable { what: "an object" });
        };
        let questions: String = self.waiting.iter().map(|id| format!("{id}\n")).collect();
        tokio::spawn(async move { input.write_all(questions.as_bytes()).await });
        let complaints = tokio::spawn(async move {
            let mut said = Vec::new();
            let _ = errors.read_to_end(&mut said).await;
            String::from_utf8_lossy(&said).into_owned()
        });
        Ok(Batch { answers: BufReader::with_capacity(PIPE_BYTES, output), complaints, child })
    }
}

async fn read_answer(answers: &mut BufReader<ChildStdout>) -> io::Result<Blob> {
    let mut header = Vec::new();
    answers.read_until(b'\n', &mut header).await?;
    let found = batch_header(header.trim_ascii_end()).ok_or(io::ErrorKind::InvalidData)?;
    let Some((_, _, size)) = found else { return Ok(Blob::Unavailable(String::new())) };
    let blob = if size as u64 > VERSION_BYTES {
        tokio::io::copy_buf(&mut answers.take(size as u64), &mut tokio::io::sink()).await?;
        Blob::TooLarge(size as u64)
    } else {
        let mut bytes = vec![0; size];
        answers.read_exact(&mut bytes).await?;
        Blob::Bytes(bytes)
    };
    answers.read_u8().await?;
    Ok(blob)
}
