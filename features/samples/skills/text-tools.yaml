name: text-tools
description: Counts and saves words, naïvely
inline_tools:
  - name: word_count
    source: custom
    code: |
      return len(input_data["text"].split())
    input_schema: { type: object, properties: { text: { type: string } }, required: [text] }
    writes: false
    timeout: 5
anonymous_tools:
  - name: save
    code: |
      def run(input_data):
          open("words.txt", "w").write(input_data["text"])
    capability: { writes: true }
