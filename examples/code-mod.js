// Previews a code-mod's diff in a draft, commits it, and takes it back.
import { InlineToolExecutor, SkillContext } from 'inline-tool-executor';

const rename = {
  name: 'rename_function',
  code: String.raw`
    import pathlib, re

    for path in pathlib.Path("src").rglob("*.js"):
        path.write_text(re.sub(rf"\b{re.escape(input_data['from'])}\b", input_data["to"], path.read_text()))
  `,
};

const executor = new InlineToolExecutor();
const context = await SkillContext.open({ writable: true, writePaths: ['src/**'] });
await context.write('src/math.js', 'export const addUp = (numbers) => numbers.reduce((a, b) => a + b, 0);\n');
await context.write('src/cart.js', "import { addUp } from './math.js';\nexport const total = addUp(prices);\n");
const show = async (moment) => console.log(`${moment}: ${String(await context.read('src/cart.js')).split('\n')[1]}`);

const draft = await context.draft();
const result = await executor.execute(rename, draft, { input: { from: 'addUp', to: 'sum' } });
if (!result.success) throw new Error(result.error.message);
console.log(await draft.diff());
await show('Before the commit');

const { id } = await draft.commit();
await show('After the commit ');

await context.tracker.revert(id);
await show('After the revert ');

await executor.close();
await context.close();
