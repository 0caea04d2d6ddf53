/** Builds each set of filters once, in the form that a forked cell's orders carry them. There are few kinds of terms. */
export function cacheFilters<Terms>(
  build: (terms: Terms) => Record<string, Buffer>,
): (terms: Terms) => Record<string, string> {
  const built = new Map<string, Record<string, string>>();
  return (terms) => {
    const key = JSON.stringify(terms);
    const filters =
      built.get(key) ??
      Object.fromEntries(Object.entries(build(terms)).map(([name, filter]) => [name, filter.toString('hex')]));
    built.set(key, filters);
    return filters;
  };
}
