"""Checks lib25519's IFMA ladder for faults that random inputs would not reach.

IFMA ignores the bits of a factor from the 52nd up, and this ladder's limbs fill all 52. A missing
carry could so give a wrong result for one input in 2^50, which a peer might use to probe a static
key. This follows each value's range through the assembly until the loop adds nothing new, and finds
the carry that goes with each mask. The build runs the ladder at half width, so it also allows only
instructions in which no lane depends on a higher one.

usage: ladder_bounds.py FOLDER
"""

import re
import sys
from pathlib import Path

LIMB, WORD = 1 << 52, 1 << 64
COUNTER = "896(%rsp)"  # the number of the scalar's current bit, which the loop keeps in range
# A limb's excess goes to the next, or from the last one, times 19, to the first.
CARRY = r"vpsrlq\s+\$52,(\S+),(\S+)\s+vpaddq\s+\2,\S+\s+vpandq\s+vecmask52\S+?,\1,"
WRAP = r"vpsrlq\s+\$47,(\S+),(\S+)\s+vpandq\s+vecmask47\S+?,\1,\S+\s+vpmadd52luq\s+vec19\S+?,\2,"


class Ladder:
    def __init__(self, constants):
        found = re.findall(r"(\w+)\[\] = \{ (\w+)", constants)
        self.ranges = {f"{name}(%rip)": (int(value, 0),) * 2 for name, value in found}
        self.ranges["0(%rax)"] = (0, WORD - 1)  # the scalar
        for i, bits in enumerate((52, 52, 52, 52, 47)):  # the point
            self.ranges[f"{64 * i}(%rsi)"] = (0, (1 << bits) - 1)
        self.choices = {}  # for a masked difference of two values, the range of either
        self.faults = set()

    def require(self, holds, fault):
        if not holds:
            self.faults.add(fault)

    def multiply(self, name, operands, nearby):
        (_, x), (_, y), (low, high) = (self.ranges[operand] for operand in operands)
        self.require(max(x, y) < LIMB, "a factor is truncated")
        if name == "vpmadd52huq":
            return low, high + x * y // LIMB
        has_high_half = any(n == "vpmadd52huq" and o[:2] == operands[:2] for n, o in nearby)
        self.require(has_high_half or x * y < LIMB, "half a product is lost")
        return low, high + min(x * y, LIMB - 1)

    def exchange(self, first, second, result):
        """The ladder's XORs clear a register, or choose x or y as x ^ (mask & (x ^ y))."""
        x, y = self.ranges[first], self.ranges[second]
        if first == second:
            return 0, 0
        if second in self.choices:
            return self.choices.pop(second)
        self.choices[result] = (min(x[0], y[0]), max(x[1], y[1]))
        return 0, (1 << max(x[1], y[1]).bit_length()) - 1

    def evaluate(self, name, operands, nearby):
        if name == "vmovdqa64":
            return self.ranges[operands[0]]
        y = self.ranges[operands[1]]
        if name == "vpsrlq":
            return (0, y[1] >> int(operands[0][1:])) if operands[0][0] == "$" else (0, y[1])
        x = self.ranges[operands[0]]
        if name == "vpaddq":
            return x[0] + y[0], x[1] + y[1]
        if name == "vpsubq":  # 0 - bit is the mask
            return (0, WORD - 1) if y == (0, 0) and x[1] == 1 else (y[0] - x[1], y[1] - x[0])
        if name == "vpandq":
            return 0, min(x[1], y[1])
        if name == "vpxorq":
            return self.exchange(*operands)
        if name in ("vpmadd52luq", "vpmadd52huq"):
            return self.multiply(name, operands, nearby)
        sys.exit(f"{name} may cross lanes")

    def run(self, text):
        found = re.findall(r"^\s*(v\w+)\s+(\S+)", text, re.MULTILINE)
        code = [(name, operands.split(",")) for name, operands in found]
        for at, (name, operands) in enumerate(code):
            if name not in ("vpxorq", "vpandq"):
                self.choices.pop(operands[-1], None)
            low, high = self.evaluate(name, operands, code[max(0, at - 12) : at + 12])
            self.require(low >= 0 and high < WORD, "a sum wraps")
            self.ranges[operands[-1]] = (max(low, 0), min(high, WORD - 1))


def faults_of(assembly, constants):
    start, loop, end = re.split(r"\.L2:|jge +\.L2", assembly)
    ladder, before = Ladder(constants), None
    carries = len(re.findall(CARRY, assembly) + re.findall(WRAP, assembly))
    ladder.require(carries == assembly.count("vecmask"), "a carry is dropped")
    ladder.run(start)
    while ladder.ranges != before:
        before = dict(ladder.ranges)
        ladder.run(loop)
        for place, (low, high) in before.items():
            now = ladder.ranges[place]
            ladder.ranges[place] = (min(low, now[0]), max(high, now[1]))
        ladder.ranges[COUNTER] = (1, 63)
    ladder.run(end)
    for i, bits in enumerate((52, 52, 52, 52, 48) * 2):
        ladder.require(ladder.ranges[f"{64 * i}(%rdi)"][1] >> bits == 0, "a result is truncated")
    return ladder.faults


def main():
    folder = Path(sys.argv[1])
    assembly = (folder / "mladder.S").read_text(encoding="utf-8")
    constants = (folder / "shared-consts.c").read_text(encoding="utf-8")
    if faults := faults_of(assembly, constants):
        sys.exit(", ".join(sorted(faults)))
    for line, fault in {
        r"vpandq +vecmask52.*%zmm0": "a factor is truncated",
        r"vpaddq +%zmm31,%zmm4,%zmm4": "a carry is dropped",
    }.items():
        if fault not in faults_of(re.sub(line, "", assembly, count=1), constants):
            sys.exit(f"the check does not notice that {fault}")


main()
