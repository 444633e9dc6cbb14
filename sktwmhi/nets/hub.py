"""Files from Hugging Face, at fixed revisions, with no request once they are cached."""

from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

from .._base.errors import InputError

IMAGENET = "timm/vgg16.tv_in1k"
KINETICS = "google/vivit-b-16x2-kinetics400"
IMAGE_MODEL = "google/vit-base-patch16-224"
REVISIONS = {
    IMAGENET: "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f",
    KINETICS: "8a7171a57f79b9aaa58bc8d977c002a0ea0f0d42",
    IMAGE_MODEL: "3f49326eb077187dfe1c2a2bb15fbd74e6ab91e3",
}


def hub_file(model: str, name: str) -> Path | None:
    """Return the path of a model's file, or None if the model has no such file."""
    revision = REVISIONS.get(model)
    try:
        # It gives a path, a mark for a file that is known to be absent, or None.
        known = try_to_load_from_cache(model, name, revision=revision)
        found = hf_hub_download(model, name, revision=revision) if known is None else known
    except Exception as error:  # each version of the client has another HTTP library's errors
        if isinstance(error, EntryNotFoundError) and not isinstance(error, LocalEntryNotFoundError):
            return None
        raise InputError(
            f"{model}: {name} cannot be downloaded from Hugging Face ({type(error).__name__}). "
            "Check the name and try again online, or give a path as weights."
        ) from error
    return Path(found) if isinstance(found, str) else None
