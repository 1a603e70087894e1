"""Sequence files: words never count as letters, and FILE:NAME picks a record."""

import bz2
import gzip
import lzma
import random
import textwrap
from pathlib import Path

import pytest

INPUTS = Path(__file__).parent / "inputs"
ALIGN = INPUTS / "align.ini"
DNA = "ACGTACGTAC"
PROTEIN = "MALWMRLLPLLALLALWGPDPAAAFVNQHLCGSHLVEALY"
MANY = f"; a set\n>first one\nAC-GT 12\n>second  the one\n{DNA}\n> chr1:5-9\n{DNA}GG\n>second.2\n{DNA}A\n"


def distance(halowave, a, b=DNA):
    halowave.write(b, "b.fa")
    return int(halowave.run(ALIGN, f"wavefront.a={a}", "wavefront.b=b.fa").result["value"])


def refuse(halowave, text, name=""):
    return halowave.refuse(ALIGN, f"wavefront.a={halowave.write(text, 'a.fa')}{name}")


@pytest.mark.parametrize(("name", "line"), [("title", 1), ("title2", 1), ("wrapped", 2), ("pir", 2)])
def test_titles_are_refused_at_their_line(halowave, name, line):
    refusal = halowave.refuse(ALIGN, f"wavefront.a={INPUTS / name}.fa")
    assert "words" in refusal
    assert f"line {line}" in refusal


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (f"Sequence 1\n{DNA}", 1),
        (f"Insulin\n{PROTEIN[:9]}", 1),
        (f"Cat\n{DNA}", 1),
        (f"BRCA\n{DNA}", 1),
        (f"TEST GENE\n{PROTEIN}", 1),
        (f">s\nCHROMOSOME\n{DNA}", 2),
        (f">s\ncds\n{DNA.lower()}", 2),
        (f">s\nPRECURSOR\n{PROTEIN}", 2),
        (">s\nMet Ala Leu Trp Met Arg Leu Leu Pro Leu", 2),
        (f">s\n{DNA}\nEND", 3),
        (f">s\n{DNA}\nhuman", 3),
        (f">s\n{PROTEIN}\nend", 3),
        (f">s\n{PROTEIN}\nTHE END", 3),
        (f">s\n{PROTEIN}\n\nexon\n{PROTEIN}", 4),
        (f"{DNA}\n>s\n{DNA}", 1),
        (f">s\n{DNA.lower()}\nThanks", 3),
        (f">s\n{DNA * 6} PROMOTER", 2),
        (f">s\n{DNA * 6}\n{DNA * 6} exon\n{DNA}", 3),
        (f">s\n{DNA * 6}\tMRNA", 2),
        (f">s\n{DNA} {DNA} CHROMOSOME", 2),
        (f">s\n{PROTEIN} partial", 2),
        (f">s\n{PROTEIN}\n{PROTEIN} PARTIAL", 3),
        (f"ACTB\t{DNA * 9}", 1),
        (f"cat\n{PROTEIN}", 1),
        (">s\nnan", 2),
        (f">s\n{PROTEIN}\n{PROTEIN[:30]}\nEND", 4),
        (f">s\n{PROTEIN * 4}\nEND", 3),
        (f">s\n{DNA * 6}\n{DNA}\nNA", 4),
    ],
)
def test_words_never_count_as_letters(halowave, text, line):
    refusal = refuse(halowave, text)
    assert "has words" in refusal
    assert f"on line {line}" in refusal


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("LOCUS       X 10 bp\nORIGIN\n        1 acgtacgtac\n//\n", "GenBank"),
        ("ID   X; SV 1; linear\nSQ   Sequence 10 BP;\n     acgtacgtac   10\n//\n", "EMBL"),
        ("CLUSTAL W multiple sequence alignment\n\na ACGT\nb ACGT\n", "Clustal"),
        ("# STOCKHOLM 1.0\ncat ACG\n", "Stockholm"),
        (f">P1;x\n{PROTEIN}\n{PROTEIN}*\n", "PIR"),
        (">p\nMALWMRLLPL LALLA 15\n", "Take the position numbers out"),
        (f">a\n{DNA}>b\n{DNA}", "Start each header on a line of its own"),
        (f">s\n{DNA}".encode("utf-16-be"), "is UTF-16 text"),
        (bz2.compress(DNA.encode()), "compressed with bzip2"),
        (lzma.compress(DNA.encode(), preset=0), "compressed with xz"),
        (f">s\n{DNA}\u00a0\n".encode(), "non-breaking space on line 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_layouts_are_named(halowave, text, message):
    assert message in refuse(halowave, text)


def laid_out(seed):
    """A sequence as programs print them: wrapped, perhaps in blocks, perhaps with masked stretches in lower case."""
    choose = random.Random(seed)
    alphabet = ["ACGT" * 9 + "NRYKMSW", "ACDEFGHIKLMNPQRSTVWY"][seed % 2]
    letters = "".join(choose.choices(alphabet, k=choose.randint(130, 300)))
    start, end = sorted(choose.sample(range(len(letters)), 2))
    shown = [letters, letters.lower(), letters[:start] + letters[start:end].lower() + letters[end:]][seed % 3]
    lines = textwrap.wrap(shown, 60)
    block = [60, 10, 3, 5][seed // 2 % 4]
    return letters, "\n".join([">s a title", *(" ".join(textwrap.wrap(line, block)) for line in lines)])


@pytest.mark.parametrize("seed", range(24))
def test_wrapped_lines_and_equal_blocks_stay_sequence(halowave, seed):
    letters, text = laid_out(seed)
    assert distance(halowave, halowave.write(text, "a.fa"), letters) == 0


@pytest.mark.parametrize(
    "lines",
    [
        [PROTEIN, "GA" * 20, PROTEIN, "PLE"],
        [PROTEIN, "AYEVlenfAIV"],
        [PROTEIN, PROTEIN, PROTEIN[:20].lower()],
        ["MHHHHHH", PROTEIN, "GGGGS", PROTEIN, "ppppqs"],
        [PROTEIN, "NA"],
        [PROTEIN, PROTEIN, "END"],
        [f"{PROTEIN} {PROTEIN[:7]}"],
        [f"{DNA * 2} {DNA * 2}", f"{DNA * 2} AYG"],
        [f"cgc GGATCC {DNA}"],
    ],
)
def test_masks_tags_and_short_ends_stay_sequence(halowave, lines):
    text = "\n".join(lines)
    assert distance(halowave, halowave.write(text, "a.fa"), "".join(text.split())) == 0


def test_a_name_picks_its_record(halowave):
    halowave.write(MANY, "many.fa")
    halowave.write(gzip.compress(MANY.encode()), "12:30.fa.gz")
    halowave.write(DNA + "TTT", "many.fa:whole")
    values = ["many.fa:second", "many.fa:second.2", "12:30.fa.gz:chr1:5-9", "many.fa:whole"]
    assert [distance(halowave, value) for value in values] == [0, 1, 2, 3]
    piped = halowave.run(ALIGN, "wavefront.a=/dev/stdin:second.2", input=MANY)
    assert piped.result["value"] == "1"


def test_names_are_listed_unless_one_record_is_picked(halowave):
    twelve = "".join(f">r{number} text\n{DNA}\n" for number in range(12))
    assert "FILE:NAME to pick one of its 12: r0, r1, r2, r3, r4, r5, r6, r7, r8, r9 and more." in refuse(
        halowave, twelve
    )
    assert "It holds 4 records: first, second, chr1:5-9, second.2." in refuse(halowave, MANY, ":sec")
    assert "two records of that name, on lines 4 and 13" in refuse(halowave, MANY * 2, ":second")
    assert "stray '-' on line 3" in refuse(halowave, MANY, ":first")
    assert "has no header" in refuse(halowave, DNA, ":first")


def test_the_name_stays_with_the_run(halowave):
    (halowave.folder / "data").mkdir()
    halowave.write(MANY, "data/many.fa")
    keys = "kernel = edit-distance\na = many.fa:second\nb = many.fa:second.2\n"
    case = halowave.write(f"[run]\nsolver = wavefront\n[wavefront]\n{keys}", "data/case.ini")
    script = halowave("submit", case, "--dry-run").stdout
    assert f"b = {halowave.folder}/data/many.fa:second.2\n" in script
    halowave("run", case, "-o", "out.h5", "-n", 2)
    halowave("run", case, "-o", "out.h5", "--resume")
    other = halowave("run", case, "-o", "out.h5", "--resume", "wavefront.b=data/many.fa:second", status=2)
    assert "different run" in other.stderr
    assert "would be overwritten" in halowave("run", case, "-o", "data/many.fa", "--force", status=2).stderr
