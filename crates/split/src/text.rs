//! Files as text. Everything is read without its byte order mark and with plain line feeds, and
//! written back the way it was.

use std::{
    borrow::Cow,
    cell::OnceCell,
    collections::{HashMap, HashSet},
    ops::Range,
};

use gix_imara_diff::{Algorithm, Diff, Hunk, InternedInput};
use muster_syntax::{Item, Language, Source, Span};

use crate::{Changed, Context, Version, lines::Line};

const BOM: &str = "\u{feff}";

pub(crate) struct Text<'a> {
    pub text: Cow<'a, str>,
    language: Option<Language>,
    has_bom: bool,
    is_crlf: bool,
    syntax: OnceCell<Option<(Vec<Span>, Vec<Item>)>>,
    lines: OnceCell<Option<Vec<Line>>>,
}

impl<'a> Text<'a> {
    /// `None` for what is not UTF-8.
    pub fn new(path: &str, bytes: &'a [u8]) -> Option<Self> {
        let whole = str::from_utf8(bytes).ok()?;
        let text = whole.strip_prefix(BOM).unwrap_or(whole);
        let is_crlf =
            text.contains('\r') && text.matches("\r\n").count() == text.matches('\n').count();
        Some(Self {
            text: if is_crlf { text.replace("\r\n", "\n").into() } else { text.into() },
            language: Language::of(path),
            has_bom: text.len() < whole.len(),
            is_crlf,
            syntax: OnceCell::new(),
            lines: OnceCell::new(),
        })
    }

    fn syntax(&self) -> Option<&(Vec<Span>, Vec<Item>)> {
        let parse = || {
            let source = Source::parse(self.language?, &self.text)?;
            let is_rust = self.language == Some(Language::Rust);
            Some((source.spans(), if is_rust { source.items() } else { Vec::new() }))
        };
        self.syntax.get_or_init(parse).as_ref()
    }

    pub fn spans(&self) -> Option<&[Span]> {
        Some(&self.syntax()?.0)
    }

    pub fn items(&self) -> Option<&[Item]> {
        Some(&self.syntax()?.1)
    }

    /// `None` when the file cannot be parsed.
    pub fn lines(&self) -> Option<&[Line]> {
        self.lines.get_or_init(|| Some(Line::all(&self.text, self.spans()?))).as_deref()
    }

    fn encode(&self, text: &str) -> Vec<u8> {
        let text = if self.is_crlf { text.replace('\n', "\r\n") } else { text.to_owned() };
        [if self.has_bom { BOM } else { "" }, &text].concat().into_bytes()
    }
}

/// A changed file. A side is `None` when it is absent or not text.
pub(crate) struct File<'a> {
    pub path: &'a str,
    pub changed: &'a Changed,
    pub old: Option<Text<'a>>,
    pub new: Option<Text<'a>>,
}

impl File<'_> {
    /// Both sides, an absent one being empty. `None` when either is not text.
    pub fn texts(&self) -> Option<[&str; 2]> {
        let is_text = self.old.is_some() == self.changed.old.is_some()
            && self.new.is_some() == self.changed.new.is_some();
        is_text.then(|| [&self.old, &self.new].map(|side| side.as_ref().map_or("", |it| &it.text)))
    }

    pub fn is_edited(&self) -> bool {
        self.changed.old.is_some() && self.changed.new.is_some()
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.old.iter().chain(&self.new).any(|side| side.text.contains(word))
    }

    /// The version that has this text. Of two sides that differ only in encoding, it is `like`.
    pub fn version(&self, text: &str, like: Version) -> Version {
        let is = |side: &Option<Text>| side.as_ref().is_some_and(|side| side.text == text);
        match (is(&self.old), is(&self.new)) {
            (true, true) => like,
            (true, false) => Version::Old,
            (false, true) => Version::New,
            (false, false) => match self.new.as_ref().or(self.old.as_ref()) {
                Some(model) => Version::Mixed(model.encode(text)),
                None => like,
            },
        }
    }
}

/// Everything that is known of the two trees.
pub(crate) struct Files<'a> {
    pub changed: Vec<File<'a>>,
    pub unchanged: Vec<(&'a str, Text<'a>)>,
    pub paths: HashSet<&'a str>,
    places: HashMap<&'a str, usize>,
}

impl<'a> Files<'a> {
    pub fn new(changed: &'a [Changed], context: &Context<'a>) -> Self {
        let read = |changed: &'a Changed| {
            let side = |bytes: &'a Option<Vec<u8>>| Text::new(&changed.path, bytes.as_ref()?);
            File { path: &changed.path, changed, old: side(&changed.old), new: side(&changed.new) }
        };
        let changed: Vec<_> = changed.iter().map(read).collect();
        let places: HashMap<_, _> = changed.iter().map(|file| file.path).zip(0..).collect();
        let mut unchanged: Vec<_> = (context.base_files.iter())
            .filter(|(path, _)| !places.contains_key(path.as_str()))
            .filter_map(|(path, bytes)| Some((path.as_str(), Text::new(path, bytes)?)))
            .collect();
        unchanged.sort_by_key(|(path, _)| *path);
        let paths = context.paths.iter().map(String::as_str).chain(places.keys().copied());
        Self { paths: paths.collect(), changed, unchanged, places }
    }

    /// Every known version of every file.
    pub fn all(&self) -> impl Iterator<Item = (&'a str, &Text<'a>)> {
        let changed = (self.changed.iter())
            .flat_map(|file| file.old.iter().chain(&file.new).map(|side| (file.path, side)));
        changed.chain(self.unchanged.iter().map(|(path, text)| (*path, text)))
    }

    /// Every known version of one file.
    pub fn versions(&self, path: &str) -> Vec<&str> {
        let sides = match self.places.get(path).map(|place| &self.changed[*place]) {
            Some(file) => [file.old.as_ref(), file.new.as_ref()],
            None => {
                let place = self.unchanged.binary_search_by_key(&path, |(path, _)| path);
                [place.ok().map(|place| &self.unchanged[place].1), None]
            }
        };
        sides.into_iter().flatten().map(|side| &*side.text).collect()
    }
}

/// Lines are counted from 0.
pub(crate) fn edits(old: &[u8], new: &[u8]) -> Vec<Hunk> {
    let input = InternedInput::new(old, new);
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_lines(&input);
    diff.hunks().collect()
}

/// Counted from 1.
pub(crate) fn line_at(text: &str, offset: usize) -> u32 {
    text.bytes().take(offset).filter(|byte| *byte == b'\n').count() as u32 + 1
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty())
}

/// Whether `word` is in a list that is separated by spaces.
pub(crate) fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

/// Replaces ranges that do not overlap. Insertions at one place keep their order.
pub(crate) fn splice(text: &str, mut splices: Vec<(Range<usize>, String)>) -> String {
    splices.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut result, mut done) = (String::new(), 0);
    for (range, replacement) in splices {
        result.push_str(&text[done..range.start.max(done)]);
        result.push_str(&replacement);
        done = range.end.max(done);
    }
    result + &text[done..]
}
