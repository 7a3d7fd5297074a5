"""The photos that a transductive method learns from without their labels."""

from zslengine.core.errors import UserError
from zslengine.data.splits import Role
from zslengine.methods.plan import Input, Plan

FEWEST_PHOTOS = 5


class UnlabelledPool(Input):
    def __init__(self, plan: Plan) -> None:
        split, self.rows = plan.split, plan.split.pool_rows()
        if plan.settings.transductive and len(self.rows) < (needed := max(FEWEST_PHOTOS, split.unseen.sum())):
            kind = "unseen and unlabelled" if len(split.rows(Role.UNLABELLED)) else "unseen"
            raise UserError(
                f"The data has {len(self.rows)} {kind} photos, and {plan.spec.name} needs {needed}. Add photos."
            )
