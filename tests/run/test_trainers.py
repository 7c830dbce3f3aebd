"""The docs' examples under the real TRL and Ray. Set HWGEN_TEST_LIVE=1 to run them."""

import ast
import json
import os
import re
import sys
from pathlib import Path

import pytest

from pytest_hwgen import grade, load

DOCS = Path(__file__).parents[2] / "docs"

pytestmark = pytest.mark.skipif(
    not os.environ.get("HWGEN_TEST_LIVE"), reason="needs trl and ray; set HWGEN_TEST_LIVE=1"
)

# Even with reporting off, Ray's dashboard process asks the cloud providers' metadata addresses.
RAY_ON_LOOPBACK = """\
import os
os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
import ray._private.node
ray._private.node.Node.start_api_server = lambda *_, **__: None
ray.init("local", num_cpus=2, object_store_memory=100 << 20, include_dashboard=False)
assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
"""


def example(page, language="python"):
    return re.search(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.S)[1]


@pytest.fixture(scope="module", autouse=True)
def _keep_downloads():
    """pytester moves HOME, and with it the place where models are kept."""
    from huggingface_hub import constants

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", constants.HF_HOME)
        patch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
        yield


def test_trl_takes_two_steps_on_exported_problems(pytester):
    _, *words, _, file = example("training.md", "console").replace(":1000", ":2").split()
    exported = pytester.run(Path(sys.executable).with_name("hwgen"), *words)
    (pytester.path / file).write_text("\n".join(exported.outlines))
    small = (
        "num_generations=2, per_device_train_batch_size=2, max_completion_length=24, max_steps=2, "
        "use_cpu=True, bf16=False, logging_steps=1, save_strategy='no'"
    )
    code = example("training.md").replace("num_generations=8, max_completion_length=1024", small)
    code += "import json; json.dump(trainer.state.log_history, open('log.json', 'w'))"
    assert pytester.runpython(pytester.makepyfile(code)).ret == 0
    steps = json.loads((pytester.path / "log.json").read_text())[:2]
    assert [step["step"] for step in steps] == [1, 2]
    assert all(0 <= step["rewards/trl_reward/mean"] < 0.5 for step in steps)


def test_a_ray_cluster_gives_the_rewards_of_one_process(pytester, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("HWGEN_CACHE", str(pytester.path / "cache"))
        result = pytester.runpython(pytester.makepyfile(RAY_ON_LOOPBACK + example("how-to/ray.md")))
    expected = [
        [g.reward for g in grade(p, [*p.designs.values(), "I can't."], task="optimize-area")]
        for p in map(load().get, ("leap_year", "crc8_serial"))
    ]
    assert ast.literal_eval(result.outlines[-1]) == expected
    assert all(rewards[0] == 1 < rewards[1] and rewards[-1] == 0 for rewards in expected)
