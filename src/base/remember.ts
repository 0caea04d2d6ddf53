/** Finds a value once for each key. A failure is not remembered. */
export function remember<Key, Value>(
  cache: Map<Key, Promise<Value>>,
  key: Key,
  find: () => Promise<Value>,
): Promise<Value> {
  const known = cache.get(key) ?? find();
  cache.set(key, known);
  known.catch(() => cache.delete(key));
  return known;
}
