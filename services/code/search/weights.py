"""What each sign of `evidence.py` adds to the logarithm of the odds that a file or a symbol is the answer.

The weights were fitted by conditional logistic regression. Those for files were fitted to twelve
repositories' questions in semble's benchmark, to the issues of bpmn-js, highlight.js, OpenLayers, Prettier
and Prism in SWE-bench Multimodal, and to sympy's in SWE-bench Lite. Those for symbols were fitted to sympy's
and pytest's issues, and to commit subjects. Few cases hold a quotation, a frame, a qualified name or a file
with a role such as "declaration", so those weights were set by judgement.
"""

# For a short question, and for a whole issue.
_FILE_WEIGHTS = {
    "text": (0.7, 1.2),
    "title": (1.3, 1.5),
    "compounds": (0.7, 0.6),
    "names": (0.8, 0.4),
    "quoted": (2.0, 2.0),
    "path": (1.2, 1.0),
    "name in title": (0.8, 0.4),
    "name in query": (0.8, 0.6),
    "name in prose": (0.9, 0.7),
    "whole name in title": (1.0, 0.0),
    "name in tag": (0.3, 0.8),
    "path in tag": (0.3, 1.1),
    "symbols named": (0.8, 0.3),
    "file named": (1.3, 1.2),
    "module named": (0.5, 0.3),
    "used by best": (1.1, 0.9),
    # An issue names the interface that its author called, and the fault is in the code behind it.
    "changed with best": (0.0, 1.2),
    "used by examples": (0.0, -0.3),
    "commits": (1.7, 2.1),
    "churn": (0.3, 0.6),
    "changes": (-0.05, -0.4),  # A file that is always changed shares words with every commit.
    "uses": (0.23, 0.2),
    "length": (-0.3, -0.2),
    "depth": (-0.3, 0.25),
    "no symbols": (0.5, 0.8),  # It makes up for the signs that only a symbol can give.
    "test": (-3.3, -3.3),
    "peripheral": (-1.4, -1.6),
    "generated": (-2.0, -2.0),
    "declaration": (-3.5, -4.0),
    "header": (-0.6, -0.1),
    "build script": (-2.0, -2.5),
    "showcase": (-2.0, -2.5),
    "bundle": (-3.5, -3.5),
    "best title": (1.0, 0.2),
    "best coverage": (0.5, 0.6),
    "best named": (1.3, 0.3),
    "best qualified": (0.5, 0.5),
    "best frame": (2.0, 2.0),
}

# These rank the symbols within one file.
SYMBOL_WEIGHTS = {
    "text": 1.6,
    "title": 0.6,
    "coverage": 1.3,
    "name": 0.7,
    "name in title": 0.9,
    "class in title": 1.3,
    "quoted": 2.0,
    "named": 0.8,
    "qualified": 1.0,
    "class named": 1.6,
    "frame": 2.5,
    "used by named": 1.0,
    "length": 0.8,
    "importance": -0.2,
    "type": -0.5,
    "test": -2.3,
}


def file_weights(wordiness: float) -> dict[str, float]:
    """Returns the weights for a query that is between a short question, at 0, and a whole issue, at 1."""
    return {sign: short + wordiness * (long - short) for sign, (short, long) in _FILE_WEIGHTS.items()}
