"""A bound that prints its working."""

from sim.model import Value


class Bound(Value):
    """A `Value` whose `working` starts with its `method`. A theory function can return it as it is."""

    def __repr__(self) -> str:
        steps = {name: step for name, step in self.working.items() if name != "method"}
        width = max(map(len, steps), default=0)
        lines = [f"{self.working.get('method', 'Bound')}: {self.value:.6g}"]
        for name, step in steps.items():
            lines.append(f"  {name:<{width}}  {f'{step:.6g}' if isinstance(step, float) else step}")
        return "\n".join(lines)

    def __format__(self, spec: str) -> str:
        return format(self.value, spec) if spec else repr(self)
