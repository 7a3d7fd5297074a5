"""All of a Mean Teacher's state in one safetensors file, so that training goes on exactly where it stopped."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from zslengine.core.errors import UserError, first_line
from zslengine.core.files import write_bytes
from zslengine.methods.teacher.mean_teacher import MeanTeacher


@dataclass(frozen=True)
class Checkpoint:
    file: Path
    fingerprint: str  # of all that must be the same for training to go on

    def save(self, model: MeanTeacher) -> None:
        tensors = {**_network_weights(model), "classifier": model.classifier.detach()}
        for parameter, moments in model.optimiser.state_dict()["state"].items():
            tensors |= {f"adam/{parameter}/{name}": value for name, value in moments.items()}
        facts = {"fingerprint": self.fingerprint, "steps": model.steps_done, "scaler": model.scaler.state_dict()}
        on_cpu = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
        write_bytes(self.file, safetensors.torch.save(on_cpu, {"facts": json.dumps(facts)}), durable=True)

    def restore(self, model: MeanTeacher) -> None:
        try:
            with safe_open(self.file, framework="pt") as stored:
                facts = json.loads(stored.metadata()["facts"])
            # Read rather than mapped, since Adam keeps these tensors and the file will be replaced.
            tensors = safetensors.torch.load(self.file.read_bytes())
        except (OSError, SafetensorError, LookupError, TypeError, ValueError) as error:
            raise UserError(f"{self.file} is damaged ({first_line(error)}). Delete it to start again.") from error
        if facts["fingerprint"] != self.fingerprint:
            raise UserError(
                f"{self.file} was made with other data, another backbone or another kind of device. "
                "Go back to those, or delete it to start again."
            )

        for name, weight in _network_weights(model).items():
            weight.copy_(tensors[name])
        model.classifier.data = tensors["classifier"].to(model.device, copy=True)
        moments: dict[int, dict[str, Tensor]] = defaultdict(dict)
        for key, tensor in tensors.items():
            if key.startswith("adam/"):
                _, parameter, name = key.split("/")
                moments[int(parameter)][name] = tensor.clone()
        model.optimiser.load_state_dict({**model.optimiser.state_dict(), "state": moments})
        model.scaler.load_state_dict(facts["scaler"])
        model.steps_done = facts["steps"]


def _network_weights(model: MeanTeacher) -> dict[str, Tensor]:
    networks = {"student": model.student, "teacher": model.teacher}
    return {
        f"{role}/{name}": weight for role, network in networks.items() for name, weight in network.weights().items()
    }
