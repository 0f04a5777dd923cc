from scripts.findings.__main__ import GENERATED, PAGES, reference, renewed


def test_the_docs_generated_tables_are_those_of_the_reference():
    evidence = reference()
    texts = [page.read_text("utf-8") for page in PAGES]
    assert sum(len(GENERATED.findall(text)) for text in texts) > 5
    for text in texts:
        assert renewed(text, evidence) == text, "Run: python -m scripts.findings"
