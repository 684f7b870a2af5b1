//! Sends upstream's SPIR-V test passes to ours. A plugin cannot register a name that the host
//! already has, so the names are replaced on the command line.

use std::ffi::OsString;

struct Redirect {
    upstream: &'static str,
    ours: &'static str,
    /// Options that give our pass the behaviour of upstream's.
    options: &'static [&'static str],
}

const REDIRECTS: &[Redirect] = &[
    Redirect {
        upstream: "test-convert-to-spirv",
        ours: "convert-to-spirv",
        options: &[
            "fast-reductions=true",
            "assume-nonnegative-index-rem=true",
            "assume-workgroup-scope=true",
            "contract-floats=true",
        ],
    },
    Redirect {
        upstream: "test-spirv-func-signature-conversion",
        ours: "unroll-vectors-for-spirv",
        options: &["run-vector-unrolling=false"],
    },
    Redirect {
        upstream: "test-spirv-vector-unrolling",
        ours: "unroll-vectors-for-spirv",
        options: &[],
    },
    Redirect {
        upstream: "test-vulkan-runner-pipeline",
        ours: "vulkan-runner-pipeline",
        options: &[],
    },
    Redirect {
        upstream: "test-spirv-op-availability",
        ours: "print-spirv-requirements",
        options: &["each-op=true"],
    },
    Redirect {
        upstream: "convert-spirv-to-llvm",
        ours: "lower-spirv-to-llvm",
        options: &[],
    },
];

/// The spellings of mlir-opt's flag for a textual pipeline.
const PIPELINE_FLAGS: &[&str] = &["pass-pipeline", "p"];

impl Redirect {
    fn find(name: &str) -> Option<&'static Self> {
        REDIRECTS.iter().find(|redirect| redirect.upstream == name)
    }

    /// The user's options, then those of ours that the user did not set.
    fn options_after(&self, given: &str) -> String {
        let given = given.trim();
        let bare = given
            .strip_prefix('{')
            .and_then(|rest| rest.strip_suffix('}'));
        let given = bare.unwrap_or(given).trim();
        let is_given = |option| {
            given
                .split_whitespace()
                .any(|word| key(word) == key(option))
        };
        let added = self
            .options
            .iter()
            .copied()
            .filter(|option| !is_given(option));
        let all: Vec<_> = [given].into_iter().chain(added).collect();
        all.join(" ").trim().to_owned()
    }
}

fn key(option: &str) -> &str {
    option.split_once('=').map_or(option, |(key, _)| key)
}

pub fn arguments(arguments: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let mut is_pipeline = false;
    let rewrite = |argument: OsString| {
        let text = argument.to_str().unwrap_or_default();
        let rewritten = if is_pipeline {
            Some(pipeline(text))
        } else {
            flag(text)
        };
        is_pipeline = undashed(text).is_some_and(|name| PIPELINE_FLAGS.contains(&name));
        rewritten.map_or(argument, OsString::from)
    };
    arguments.into_iter().map(rewrite).collect()
}

fn undashed(argument: &str) -> Option<&str> {
    argument.strip_prefix("--").or(argument.strip_prefix('-'))
}

fn flag(argument: &str) -> Option<String> {
    let flag = undashed(argument)?;
    let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
    if PIPELINE_FLAGS.contains(&name) && name != flag {
        return Some(format!("--{name}={}", pipeline(value)));
    }
    let redirect = Redirect::find(name)?;
    Some(format!(
        "--{}={}",
        redirect.ours,
        redirect.options_after(value)
    ))
}

/// Rewrites whole words only, also in pipelines that are nested in another pass's options.
fn pipeline(mut rest: &str) -> String {
    let ends_word = |c: char| c.is_whitespace() || "(){},='\"".contains(c);
    let mut output = String::new();
    while let Some(first) = rest.chars().next() {
        let length = rest.find(ends_word).unwrap_or(rest.len());
        let word;
        (word, rest) = rest.split_at(length.max(first.len_utf8()));
        let Some(redirect) = Redirect::find(word) else {
            output += word;
            continue;
        };
        let given;
        (given, rest) = split_braces(rest);
        output += &format!("{}{{{}}}", redirect.ours, redirect.options_after(given));
    }
    output
}

/// Splits off a leading `{...}`. The redirected passes have no options that nest braces.
fn split_braces(text: &str) -> (&str, &str) {
    match text.find('}') {
        Some(close) if text.trim_start().starts_with('{') => text.split_at(close + 1),
        _ => ("", text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ASSUMPTIONS: &str = "fast-reductions=true assume-nonnegative-index-rem=true assume-workgroup-scope=true contract-floats=true";

    fn rewritten(given: &[&str]) -> Vec<String> {
        let result = arguments(given.iter().map(OsString::from));
        result
            .into_iter()
            .map(|argument| argument.into_string().unwrap())
            .collect()
    }

    #[test]
    fn flags_are_redirected_with_one_or_two_dashes() {
        assert_eq!(
            rewritten(&[
                "-test-convert-to-spirv",
                "--test-spirv-func-signature-conversion"
            ]),
            [
                &format!("--convert-to-spirv={ASSUMPTIONS}"),
                "--unroll-vectors-for-spirv=run-vector-unrolling=false"
            ]
        );
    }

    #[test]
    fn the_users_options_are_kept_and_win() {
        assert_eq!(
            rewritten(&["-test-convert-to-spirv=a=1 fast-reductions=false"]),
            [
                "--convert-to-spirv=a=1 fast-reductions=false assume-nonnegative-index-rem=true assume-workgroup-scope=true contract-floats=true"
            ]
        );
    }

    #[test]
    fn pipelines_are_redirected_in_either_spelling() {
        let given = "builtin.module(cse,test-convert-to-spirv{a=1}, test-spirv-vector-unrolling)";
        let wanted = format!(
            "builtin.module(cse,convert-to-spirv{{a=1 {ASSUMPTIONS}}}, unroll-vectors-for-spirv{{}})"
        );
        assert_eq!(rewritten(&["-p", given]), ["-p", &wanted]);
        assert_eq!(
            rewritten(&[&format!("-pass-pipeline={given}")]),
            [format!("--pass-pipeline={wanted}")]
        );
    }

    #[test]
    fn other_arguments_are_untouched() {
        let given = [
            "test-convert-to-spirv",
            "-test-convert-to-spirv-too",
            "--pass-pipeline=any(my-test-convert-to-spirv{é})",
            "-",
        ];
        assert_eq!(rewritten(&given), given);
    }
}
