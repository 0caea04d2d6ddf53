/** What a case expects of each attempt. Paths are relative to the workspace. */
export type Assertion =
  | { type: 'exit_code'; equals: number }
  | { type: 'file_exists'; path: string; exists?: boolean }
  | { type: 'file_valid'; path: string; format: 'json' | 'jsonl' | 'yaml' | 'csv' | 'text' }
  | { type: 'file_content_matches'; path: string; pattern: string; flags?: string }
  | { type: 'json_schema'; path?: string; schema: object | boolean }
  | { type: 'trace'; called?: string[]; not_called?: string[] }
  | { type: 'side_effect'; writes_only: string[] }
  | { type: 'value'; equals: unknown }
  | { type: 'stdout'; pattern: string; flags?: string };

/** @internal */
export type AssertionOf<Type extends Assertion['type']> = Extract<Assertion, { type: Type }>;
