/** One call, as the model made it. */
export interface Call {
  /** Unique in the conversation. */
  id: string;
  toolName: string;
  /** The same name in a form that providers accept, which a name that the model made up may not have. */
  safeName: string;
  input: unknown;
  /** Why the arguments cannot be used. */
  flaw?: string;
}
