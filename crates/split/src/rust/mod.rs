//! Rust keeps tests in the files of its code. They are told apart by syntax tree, item by item.

mod graft;
mod modules;
mod moves;
mod outline;

use std::collections::HashSet;

use graft::Side;
use modules::TestModules;
pub(crate) use modules::possible_parents;
use muster_syntax::ItemKind;
use outline::Outline;

use crate::{
    Piece, Version,
    conventions::Kind,
    path::{self, extension, name},
    text::{Files, Text, splice},
};

/// A changed Rust file that parses, old and new.
struct Sides<'t> {
    piece: usize,
    path: &'t str,
    /// For a test module in a file of its own, the file that declares it.
    parent: Option<&'t str>,
    outlines: [Option<Outline<'t>>; 2],
}

/// For each line of a parsed file, whether it belongs to a test inside Rust code.
pub(crate) fn test_lines(path: &str, text: &Text) -> Vec<bool> {
    let outline = (extension(path) == "rs").then(|| Outline::new(text, false)).flatten();
    outline.map_or_else(|| vec![false; text.text.split('\n').count()], |it| it.test_lines())
}

/// Returns the names of the tests that moved with their code.
pub(crate) fn divide(pieces: &mut [Piece], files: &Files) -> Vec<String> {
    if pieces.iter().all(|piece| extension(piece.file.path) != "rs") {
        return Vec::new();
    }
    let modules = TestModules::new(files);
    let mut all = Vec::new();
    for (index, piece) in pieces.iter_mut().enumerate() {
        let file = piece.file;
        let parent = modules.parent_of(file.path);
        if extension(file.path) != "rs" || (piece.kind != Kind::Code && parent.is_none()) {
            continue;
        }
        if parent.is_some() {
            piece.assign(Kind::Test);
        } else if !file.mentions("test") {
            continue;
        }
        let [old, new] =
            [&file.old, &file.new].map(|it| Outline::new(it.as_ref()?, parent.is_some()));
        let mut outlines = [old, new];
        if outlines.each_ref().map(Option::is_some)
            != [file.changed.old.is_some(), file.changed.new.is_some()]
        {
            continue;
        }
        if let [Some(old), Some(new)] = &mut outlines {
            Outline::agree(old, new);
        }
        if outlines.iter().flatten().all(|outline| outline.owners[0].is_some()) {
            piece.assign(Kind::Test);
        }
        all.push(Sides { piece: index, path: file.path, parent, outlines });
    }

    let (moved, names) = moves::find(&all);
    let with_moves = all.iter().zip(&moved).filter(|(sides, moved)| {
        sides.parent.is_some() && moved.iter().any(|side| !side.is_empty())
    });
    let travelling: HashSet<_> = with_moves
        .flat_map(|(sides, _)| path::folders(sides.path).chain(sides.path.strip_suffix(".rs")))
        .collect();
    for (sides, moved) in all.iter().zip(&moved) {
        let piece = &mut pieces[sides.piece];
        if piece.kind == Kind::Test && moved.iter().all(|side| side.is_empty()) {
            continue;
        }
        let pinned = sides.outlines.each_ref().map(|outline| {
            let declarations = outline.iter().flat_map(|outline| {
                outline.tests().filter(|index| {
                    let item = &outline.items[*index];
                    item.kind == ItemKind::Module
                        && item.body.is_none()
                        && travelling.contains(&*modules::module_of(sides.path, outline, *index))
                })
            });
            declarations.collect::<HashSet<_>>()
        });
        let [old, new] = [0, 1].map(|side| {
            let outline = sides.outlines[side].as_ref()?;
            Some(Side { outline, moved: &moved[side], pinned: &pinned[side] })
        });
        piece.proof = mix(piece, old, new, [Version::Old, Version::New]);
        piece.integrity = mix(piece, new, old, [Version::New, Version::Old]);
    }
    keep_tests_with_their_crates(pieces, files);
    names
}

fn mix(
    piece: &Piece,
    host: Option<Side>,
    donor: Option<Side>,
    [own, other]: [Version; 2],
) -> Version {
    let Some(host) = host else { return own };
    let text = match piece.kind {
        Kind::Test => splice(host.outline.text, graft::retouch(host, 0, donor.map(|it| (it, 0)))),
        _ => {
            let tests = |side: Side| -> Vec<(String, String)> {
                let outline = side.outline;
                let tests = outline.tests();
                tests
                    .map(|it| (outline.keys[it].clone(), outline.text_of(it).trim().to_owned()))
                    .collect()
            };
            if tests(host) == donor.map(tests).unwrap_or_default() {
                return own;
            }
            let is_still = |side: Side| side.moved.is_empty() && side.pinned.is_empty();
            let has_same_code = |donor: Side| code(host.outline) == code(donor.outline);
            if is_still(host) && donor.is_some_and(|it| is_still(it) && has_same_code(it)) {
                return other;
            }
            graft::graft(host, donor)
        }
    };
    piece.file.version(&text, own)
}

/// The file without its tests.
fn code(outline: &Outline) -> String {
    let tests = outline.tests().map(|index| (outline.extent(index), String::new()));
    splice(outline.text, tests.collect()).trim().to_owned()
}

/// The proof tree has no folder for a new crate, which a workspace of `crates/*` would trip over.
fn keep_tests_with_their_crates(pieces: &mut [Piece], files: &Files) {
    let manifests =
        pieces.iter().filter(|it| it.kind == Kind::Code && name(it.file.path) == "Cargo.toml");
    let crates: HashSet<_> = manifests
        .filter(|piece| !piece.file.is_edited())
        .map(|piece| path::folder(piece.file.path))
        .collect();
    for piece in pieces.iter_mut().filter(|piece| piece.kind == Kind::Test) {
        let is_crate = |folder: &&str| files.paths.contains(&*path::join(folder, "Cargo.toml"));
        let own = path::folders(piece.file.path).find(is_crate);
        if piece.file.changed.old.is_none() && own.is_some_and(|it| crates.contains(it)) {
            piece.proof = Version::Old;
        }
    }
}
