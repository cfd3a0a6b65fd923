"""A model of ggml's compute-buffer allocator, which puts a tensor in the smallest hole that fits, or at the end.

Follows `ggml_dyn_tallocr_alloc` and `ggml_dyn_tallocr_free_bytes` in ggml/src/ggml-alloc.c.
"""

from bisect import bisect_left

Span = tuple[float, float]  # start and end


class Heap:
    """A compute buffer. `peak` is the furthest that it has reached, which is the size that it needs."""

    __slots__ = ("_end", "_holes", "peak")

    def __init__(self, hole_sizes: tuple[float, ...] = ()) -> None:
        self._holes: list[Span] = []
        self._end = 0.0
        for size in hole_sizes:
            self._holes.append((self._end, self._end + size))
            self._end += size + 1
        self.peak = self._end

    @property
    def hole_sizes(self) -> tuple[float, ...]:
        return tuple([end - start for start, end in self._holes])

    def reach(self, beyond_end: float) -> None:
        """Raise the peak for tensors that reach this far beyond the end and are freed again."""
        self.peak = max(self.peak, self._end + beyond_end)

    def allocate(self, size: float) -> Span | None:
        """Return the place of a new tensor, or None if its size is 0."""
        if not size:
            return None
        holes, best, least = self._holes, -1, self._end
        for index, (start, end) in enumerate(holes):
            if size <= end - start <= least:
                best, least = index, end - start
        if best < 0:
            start = self._end
            self._end += size
            self.peak = max(self.peak, self._end)
        elif least == size:
            return holes.pop(best)
        else:
            start, end = holes[best]
            holes[best] = start + size, end
        return start, start + size

    def free(self, *spans: Span | None) -> None:
        """Free these tensors, merging each hole with its neighbours."""
        holes = self._holes
        for span in spans:
            if span is None:
                continue
            (start, end), index = span, bisect_left(holes, span)
            if index < len(holes) and holes[index][0] == end:
                end = holes.pop(index)[1]
            if index and holes[index - 1][1] == start:
                index -= 1
                start = holes.pop(index)[0]
            if end == self._end:
                self._end = start
            else:
                holes.insert(index, (start, end))
