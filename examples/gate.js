// A change that breaks a test is held back, repaired, and only then committed.
// Run it with: node examples/gate.js
import { InlineToolExecutor, SkillContext } from 'inline-tool-executor';
import { runTests, testAndCommit, verifyRecord } from 'inline-tool-executor/gate';

const executor = new InlineToolExecutor();
const context = await SkillContext.open({ writable: true });
try {
  await context.write('src/price.py', 'def total(cents, count):\n    return cents * (count - count // 10)\n');
  await context.write(
    'tests/test_price.py',
    `import unittest
from price import total

class Price(unittest.TestCase):
    def test_single(self):
        self.assertEqual(total(250, 1), 250)

    def test_ten_get_a_discount(self):
        self.assertEqual(total(250, 10), 2250)
`,
  );

  // The discount is to be given only once, and the first try at that is off by one.
  const draft = await context.draft();
  await draft.write('src/price.py', 'def total(cents, count):\n    return cents * (count - (count > 10))\n');

  const outcome = await testAndCommit(executor, draft, {
    // An agent would hand the feedback to its model here.
    async repair({ failures }) {
      for (const { test, message } of failures) console.log(`${test}: ${message}`);
      const code = (await draft.read('src/price.py')).toString();
      await draft.write('src/price.py', code.replace('count > 10', 'count >= 10'));
      return 'The discount starts at ten, not above it.';
    },
  });
  console.log(`${outcome.status} after ${outcome.attempts.length} attempts: ${outcome.summary}`);

  const { record } = await runTests(executor, context);
  console.log('The record holds:', await verifyRecord(record, context.sandboxDir));
  await context.write('src/price.py', 'def total(cents, count):\n    return 0\n');
  console.log('After one more edit:', await verifyRecord(record, context.sandboxDir));
} finally {
  await context.close();
  await executor.close();
}
