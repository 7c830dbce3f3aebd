"""Through transformers itself, on a tiny model whose next token is known by construction."""

import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from pytest_hwgen import models
from pytest_hwgen.core.answers import Delivery, Prompt
from pytest_hwgen.core.errors import HarnessError, InputError
from pytest_hwgen.models.base import Sampling

WORDS = ["?", "<end>", "<reply>", "header", "assign", "endmodule", "more", "coin", "heads", "tails"]
FOLLOWS = {
    "<reply>": ["assign"],
    "header": ["assign"],
    "assign": ["endmodule"],
    "endmodule": ["more"],
    "more": ["<end>"],
    **{word: ["heads", "tails"] for word in ("coin", "heads", "tails")},
}
CONTEXT = 64

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    transformers = pytest.importorskip("transformers")
    import tokenizers
    import torch

    folder = tmp_path_factory.mktemp("tiny model")
    words = tokenizers.Tokenizer(
        tokenizers.models.WordLevel({word: i for i, word in enumerate(WORDS)}, unk_token="?")
    )
    words.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=words, eos_token="<end>")
    tokenizer.chat_template = "{{ messages[0].content }} <reply>"
    tokenizer.save_pretrained(folder)
    size = {"vocab_size": len(WORDS), "hidden_size": 16, "num_attention_heads": 1}
    config = transformers.LlamaConfig(
        **size, num_hidden_layers=1, intermediate_size=1, max_position_embeddings=CONTEXT
    )
    config.eos_token_id, config.bos_token_id = WORDS.index("<end>"), None
    model = transformers.LlamaForCausalLM(config).requires_grad_(False)
    for weights in (*model.model.layers.parameters(), model.lm_head.weight):
        weights.zero_()
    model.model.embed_tokens.weight.copy_(torch.eye(len(WORDS), 16))
    for word, following in FOLLOWS.items():
        for rank, other in enumerate(following):
            model.lm_head.weight[WORDS.index(other), WORDS.index(word)] = 10 - rank / 100
    model.generation_config.update(do_sample=True, top_k=1)
    model.save_pretrained(folder)
    return folder


@pytest.fixture
def folder(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "checkpoint")


def load(folder, base_model=False, **settings):
    return models.load(f"hf:{folder}", Sampling(**settings), base_model=base_model)


def asking(question, text):
    return replace(question, prompt=Prompt(text, text))


def test_a_chat_model_replies_through_its_template(folder, question):
    answer = load(folder).answer(asking(question, "coin coin"), 0)
    assert (answer.completion, answer.delivery) == ("assign endmodule more", Delivery.WHOLE)
    assert (answer.prompt_tokens, answer.completion_tokens) == (3, 4)


def test_the_template_gets_every_message_and_the_reasoning_effort(folder, question):
    with pytest.raises(InputError, match="No chat template of this model uses reasoning_effort"):
        load(folder, reasoning_effort="coin").answer(question, 0)
    (folder / "chat_template.jinja").write_text(
        "{% for m in messages %}{{ m.content }} {% endfor %}{{ reasoning_effort }} <reply>"
    )
    chat = tuple((role, "coin") for role in ("system", "user", "assistant", "user"))
    answer = load(folder, reasoning_effort="coin").answer(replace(question, chat=chat), 0)
    assert answer.prompt_tokens == 6


@pytest.mark.parametrize("has_template", [True, False])
def test_a_base_model_stops_at_endmodule(folder, question, has_template):
    if not has_template:
        (folder / "chat_template.jinja").unlink()
    asked = replace(question, prompt=Prompt("coin", "endmodule header"))
    answer = load(folder, base_model=has_template).answer(asked, 0)
    assert (answer.completion, answer.delivery) == (" assign endmodule", Delivery.WHOLE)
    assert answer.completion_tokens == 2


@pytest.mark.parametrize(
    ("opening", "reply", "expected"),
    [
        (
            "<|start|>assistant",
            "<|channel|> analysis <|message|> draft <|end|> <|start|> assistant "
            "<|channel|> final <|message|> answer <|return|>",
            "<|channel|> analysis <|message|> draft <|end|> <|start|> assistant "
            "<|channel|> final <|message|> answer",
        ),
        (
            "<|turn>model",
            "<|channel> thought draft <channel|> answer <pad> <turn|>",
            "<|channel> thought draft <channel|> answer",
        ),
        ("<think>", "draft <|im_end|>", "<think>draft"),
    ],
    ids=["gpt-oss", "Gemma", "opened by the template"],
)
def test_reasoning_markers_are_kept_and_end_tokens_dropped(
    folder, question, monkeypatch, opening, reply, expected
):
    import tokenizers
    import torch
    import transformers

    vocabulary = {
        word: i for i, word in enumerate(dict.fromkeys(["?", "<eos>", *reply.split(), opening]))
    }
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, unk_token="?"))
    words.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    words.add_special_tokens([word for word in vocabulary if re.fullmatch("<.*>", word)])
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=words, eos_token="<eos>")
    tokenizer.chat_template = "{{ messages[0].content }} " + opening
    tokenizer.save_pretrained(folder)
    written = torch.tensor([[vocabulary[word] for word in [*reply.split(), "<eos>"]]])
    monkeypatch.setattr(
        transformers.LlamaForCausalLM,
        "generate",
        lambda _, given, **__: torch.cat([given, written], 1),
    )
    assert load(folder).answer(question, 0).completion == expected


def test_a_sample_depends_on_its_seed_alone(folder, question):
    import torch

    asked, model = asking(question, "coin"), load(folder, base_model=True, max_tokens=20)
    in_turn = [model.answer(asked, index).completion for index in range(4)]
    torch.manual_seed(1)
    with ThreadPoolExecutor() as pool:
        backwards = pool.map(lambda index: model.answer(asked, index).completion, (3, 2, 1, 0))
    assert list(backwards) == in_turn[::-1]
    assert len(set(in_turn)) == 4


@pytest.mark.parametrize("setting", [{"temperature": 0}, {"top_k": 1}, {"top_p": 0.4}])
def test_the_sampling_settings_take_effect(folder, question, setting):
    answer = load(folder, True, max_tokens=20, **setting).answer(asking(question, "coin"), 0)
    assert (answer.completion.split(), answer.delivery) == (["heads"] * 20, Delivery.TRUNCATED)


def test_the_context_bounds_the_answer_and_the_prompt(folder, question):
    model = load(folder, base_model=True)
    cut = model.answer(asking(question, "coin " * (CONTEXT - 3)), 0)
    assert (cut.delivery, cut.completion_tokens) == (Delivery.TRUNCATED, 3)
    assert model.answer(asking(question, "coin " * CONTEXT), 0).delivery is Delivery.FAILED


def test_new_weights_in_the_same_folder_are_another_model(saved, folder):
    assert load(folder).identity == load(saved).identity
    weights = folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + b"\0\0\0\0")
    assert load(folder).identity != load(saved).identity


def test_a_models_own_code_is_never_run(folder, question):
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}
    (folder / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    with pytest.raises(InputError, match=r"can't be loaded.*custom code"):
        load(folder).answer(question, 0)
    assert not (folder / "ran").exists()


def test_a_closed_model_gives_no_half_answer(folder, question):
    model = load(folder)
    model.close()
    with pytest.raises(HarnessError, match="stopped"):
        model.answer(question, 0)
