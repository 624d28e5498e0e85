// Waiting for an answer that takes so long that the server goes on with it as a job, as a large sort does.

import { type Arguments, ask, askOrJob, host, Refused, type Results } from "./host.ts";
import type { StillRunning } from "./results.d.ts";

export async function askPatiently<Name extends keyof Results>(name: Name, given: Arguments): Promise<Results[Name]> {
  const answer: { kind: string } = await askOrJob(name, given);
  if (answer.kind !== "job") return answer as Results[Name];
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, host.pulseMilliseconds));
    const report = (await ask("status")).jobs.find(({ job }) => job === (answer as StillRunning).job);
    if (report?.result) return report.result as Results[Name];
    if (report?.state !== "running") throw new Refused(report?.error ?? { code: "stopped" });
  }
}
