"""The Python peer against the frozen exchange vectors."""

import configparser
import hashlib
import os
from pathlib import Path

import pytest
from peer_exchange import Exchange, Noise, PrivateKey
from peer_ring import SETS

COMPAT = Path(__file__).parents[1] / "compat"
BINDING = b"initiator", b"responder", b"session"


@pytest.mark.parametrize("name", SETS)
def test_reproduces_the_formula_vectors(name):
    vectors = configparser.ConfigParser()
    vectors.read_string((COMPAT / f"{name}-vectors.txt").read_text())
    sections = [section for section in vectors if section.startswith("formula")]
    assert sections

    for section in sections if os.environ.get("AKETLS_FULL") else sections[:1]:
        first = int(section.split()[1])
        noise = [Noise(SETS[name], (first + t).to_bytes(32, "little")) for t in range(5)]
        key_i, key_j = PrivateKey.generate(noise[0]), PrivateKey.generate(noise[1])
        initiator = Exchange(key_i, *BINDING)
        offer = initiator.offer(noise[2])
        reply, key = Exchange(key_j, *BINDING).reply(noise[3], key_i.public, offer)

        found = {"private_i": key_i.encoded, "public_i": key_i.public, "offer": offer}
        found |= {"private_j": key_j.encoded, "public_j": key_j.public, "reply": reply}
        for entry, data in found.items():
            assert hashlib.sha256(data).hexdigest() == vectors[section][entry], entry
        assert key.hex() == vectors[section]["key"]
        assert initiator.finish(noise[4], key_j.public, reply) == key
