use muster_process::{Line, LineReader};
use proptest::{prelude::*, test_runner::RngSeed};
use tokio::io::AsyncWriteExt;

const LIMIT: usize = 12;

async fn read_through_pipe(text: String, pipe_bytes: usize) -> Vec<Line> {
    let (mut writer, reader) = tokio::io::duplex(pipe_bytes);
    tokio::spawn(async move { writer.write_all(text.as_bytes()).await });
    let (mut reader, mut lines) = (LineReader::new(reader, LIMIT), Vec::new());
    while let Some(line) = reader.next().await.unwrap() {
        lines.push(line);
    }
    lines
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn lines_are_the_same_however_they_arrive(text in "([aé€]{0,8}\r?\n){0,6}[aé]{0,9}", pipe_bytes in 1..40usize) {
        let expected: Vec<_> = text
            .split_terminator('\n')
            .map(|line| match line.len() {
                bytes if bytes > LIMIT => Line::TooLong { bytes },
                _ => Line::Text(line.trim_end_matches('\r').to_owned()),
            })
            .collect();
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        prop_assert_eq!(runtime.block_on(read_through_pipe(text, pipe_bytes)), expected);
    }
}
