/** The end of a command's `--help`, for commander's `addHelpText('after', …)`. */
export function listExamples(...examples: string[]): string {
  return ['', 'Examples:', ...examples.map((example) => `  inline-tool ${example}`)].join('\n');
}
