// Loads a CSV once, survives a runaway loop, draws a plot and undoes a step. It needs pandas and matplotlib:
//   node examples/notebook.js [PYTHON]
import { InlineToolExecutor, SkillContext } from 'inline-tool-executor';

await main(process.argv[2] ?? 'python3');

async function main(python) {
  const executor = new InlineToolExecutor({ interpreters: { python } });
  const context = await SkillContext.open({ writable: true });
  await context.write('sales.csv', 'month,region,total\n1,north,120\n1,south,80\n2,north,150\n2,south,\n');
  const session = await executor.openSession(context);

  const step = async (code, options) => {
    const result = await executor.execute({ code }, session, options);
    console.log(`>>> ${code}`);
    if (!result.success) console.log(`${result.error.message} The variables are ${result.state}.`);
    for (const { text, png } of result.displays)
      console.log(png ? `${text}: a PNG of ${atob(png).length} bytes` : text);
    return result;
  };

  try {
    const { success } = await step('import pandas as pd; sales = pd.read_csv("sales.csv"); sales.head()');
    if (!success) throw new Error(`Install pandas and matplotlib for ${python}, or name a Python that has them.`);
    await step('while True: pass', { limits: { timeoutMs: 500 } });
    await step('sales.groupby("month").total.sum().plot.bar()');

    const { id } = await step('sales.dropna().to_csv("sales.csv", index=False)');
    await step('len(pd.read_csv("sales.csv"))');
    await context.tracker.revert(id);
    await step('f"{len(pd.read_csv(\'sales.csv\'))} rows after the undo"');
  } finally {
    await executor.close();
    await context.close();
  }
}
