"""Read a folder's photos and keep their features. This is the slow half of sorting."""

import numpy as np

from zslengine.birds.marks.vocabulary import MARKS
from zslengine.core.errors import UserError
from zslengine.core.progress import SILENT, Progress
from zslengine.data.photo_tree import PhotoTree, photos_under
from zslengine.guides.evidence import built_in_models, kinds_to_use
from zslengine.guides.namer import GuideNamer
from zslengine.guides.texts import model_key
from zslengine.maps.layouts import cached_layouts, features_digest
from zslengine.maps.settings import LayoutSettings
from zslengine.pipelines.guides.names import NameReader
from zslengine.pipelines.guides.readings import PhotoReader, Reading, bird_models_key
from zslengine.pipelines.sorting.sorted_folder import SortedFolder
from zslengine.store.array_cache import ArrayCache
from zslengine.store.guides.catalogue import open_guide
from zslengine.store.guides.sorts import PhotoFile, SortContents, SortRequest, StoredSort, write_sort

# Fewer photos are too few for t-SNE, and are drawn on their two principal axes.
FEWEST_FOR_TSNE = 12


def check_sort(request: SortRequest) -> PhotoTree:
    """All that can be refused before any model is loaded."""
    kinds_to_use(open_guide(request.guide), request.use)
    tree = photos_under(request.folder)
    if not tree.paths:
        raise UserError(f"{request.folder} holds no photos. Give a folder of JPEG, PNG, HEIC, WebP or TIFF files.")
    return tree


def sort_folder(
    request: SortRequest, device: str = "auto", progress: Progress = SILENT, *, with_map: bool = True
) -> SortedFolder:
    """Without `with_map`, the photos are laid out in the quickest way."""
    progress.advance("Listing photos")
    tree, guide, names = check_sort(request), open_guide(request.guide), None
    if "names" in kinds_to_use(guide, request.use):
        names = NameReader(str(guide.model), device, progress)
        names.encode_names(guide, ArrayCache())
    namer = GuideNamer(guide, request.use, progress=progress)
    readings = PhotoReader(names, device).read([request.folder / path for path in tree.paths], progress)
    contents = SortContents(
        request=request.model_copy(update={"guide": guide.name}),
        files=[_file(path, reading) for path, reading in zip(tree.paths, readings, strict=True)],
        notes=tree.notes,
        bird_models=bird_models_key(),
        image_text_model=model_key(names.name) if names else None,
    )
    birds = [reading.arrays for reading in readings if reading.has_bird]
    widths = {
        "vector": namer.evidence.photo_centres.shape[1],
        "marks": len(MARKS),
        "image": namer.evidence.names.shape[1],
    }
    vectors, marks, images = (
        np.array([bird.get(name, ()) for bird in birds], np.float16).reshape(len(birds), width)
        for name, width in widths.items()
    )
    names = None  # frees its model before the photos are compared
    progress.advance("Comparing the photos")
    links = namer.links(vectors, images)
    appearance = built_in_models().appearance(vectors.astype(np.float32))
    positions, contents.trustworthiness = _positions(appearance, with_map, progress)
    write_sort(stored := StoredSort(contents, vectors, marks, images, links.rows, links.strengths, positions))
    return SortedFolder(stored, namer)


def _file(path: str, reading: Reading) -> PhotoFile:
    if reading.error:
        return PhotoFile(path=path, error=reading.error)
    width, height = reading.arrays["size"].tolist()
    return PhotoFile(path=path, digest=reading.digest, size=(width, height), birds=reading.arrays["birds"].tolist())


def _positions(appearance: np.ndarray, by_tsne: bool, progress: Progress) -> tuple[np.ndarray, float | None]:
    if not by_tsne or len(np.unique(appearance[:, :8], axis=0)) < FEWEST_FOR_TSNE:
        centred = appearance - appearance.sum(axis=0) / max(len(appearance), 1)
        axes = np.linalg.svd(centred[:FEWEST_FOR_TSNE], full_matrices=False).Vh[:2]
        return np.pad(centred @ axes.T, ((0, 0), (0, 2 - len(axes)))), None
    settings, digest = LayoutSettings(projection="tsne"), features_digest(appearance)
    if cached := cached_layouts(digest).get(settings.key):
        return cached.photos, cached.trustworthiness
    from zslengine.maps.projection import lay_out

    layout = lay_out(settings, appearance, digest, progress)
    return layout.photos, layout.trustworthiness
