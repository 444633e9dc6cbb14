import inspect
import subprocess
import sys
from dataclasses import is_dataclass
from typing import get_args, get_type_hints

import sktwmhi

SCRIPT = """
import sys
import sktwmhi
assert not {"torch", "sklearn", "av", "cv2"} & set(sys.modules)
data = sktwmhi.make_swings(6, size=48, random_state=0)
sktwmhi.MotionClassifier().fit(data.clips, data.target).predict(data.clips)
sktwmhi.TemplateFeatures().fit_transform(sktwmhi.TWMHI().fit_transform(data.clips))
print(sorted({"torch", "torchvision", "skorch", "matplotlib"} & set(sys.modules)))
"""


def test_nothing_heavy_is_imported_before_it_is_used():
    assert subprocess.check_output([sys.executable, "-c", SCRIPT], text=True).strip() == "[]"


def public_members():
    for public in (getattr(sktwmhi, name) for name in sktwmhi.__all__):
        names = public.__all__ if inspect.ismodule(public) else []
        yield from [getattr(public, name) for name in names] or [public]


def test_every_function_and_estimator_has_an_example():
    callable_ = [m for m in public_members() if hasattr(m, "get_params") or not is_dataclass(m)]
    assert len(callable_) > 50
    assert [member for member in callable_ if ">>> " not in (member.__doc__ or "")] == []


def types_in(hint):
    yield hint
    for argument in get_args(hint):
        yield from types_in(argument)


def test_every_type_that_is_returned_is_public():
    members, hints = list(public_members()), []
    names = {member.__name__: member for member in members}
    for member in members:
        methods = inspect.getmembers(member, inspect.isfunction) if inspect.isclass(member) else []
        functions = [member, *(method for name, method in methods if name[0] != "_")]
        for function in filter(inspect.isfunction, functions):
            if function.__module__.startswith("sktwmhi"):
                hints.append(get_type_hints(function, localns=names).get("return"))
        if is_dataclass(member) and not hasattr(member, "get_params"):
            hints += get_type_hints(member).values()
    own = {t for hint in hints for t in types_in(hint) if "sktwmhi" in getattr(t, "__module__", "")}
    assert len(own) > 10 and own - set(members) == set()
