import pytest


@pytest.mark.parametrize(
    "page",
    ["README.md", "docs/python.md", "docs/agents.md", "docs/editing.md", "crates/ethogram-py/README.md"],
)
def test_the_examples_run(page, run_examples):
    assert len(run_examples(page)["population"].types) == 2
