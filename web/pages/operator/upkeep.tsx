import { Download } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { apiUrl, fetchJson } from "../../lib/api.ts";
import { texts } from "../../lib/locale.ts";
import type { Items, Of } from "../../lib/types.ts";
import { Button } from "../../ui/controls.tsx";
import { useAction } from "../../ui/feedback.tsx";
import { Findings } from "../../ui/findings.tsx";
import { Card, Page } from "../../ui/layout.tsx";
import { Empty, Failed, Loading } from "../../ui/states.tsx";

const say = texts({
  en: {
    title: "Checks and backup",
    doctor: "Checks",
    doctorAbout: "Tries every service that is set up, as skald doctor does. That makes a few small paid calls.",
    run: "Run the checks",
    notRun: "The checks have not been run.",
    backup: "Backup",
    backupAbout:
      "All chats' data in one file, for skald restore. The keys in it open only with the master key, which is not in it: keep that too, apart.",
    download: "Download a backup",
  },
  "zh-CN": {
    title: "检查与备份",
    doctor: "检查",
    doctorAbout: "像 skald doctor 一样逐个测试已配置的服务，会产生几次很小的付费调用。",
    run: "开始检查",
    notRun: "还没有运行检查。",
    backup: "备份",
    backupAbout:
      "把所有聊天数据存成一个文件，可用 skald restore 恢复。其中的密钥只能用主密钥解开，而主密钥不在备份里，请另行保管。",
    download: "下载备份",
  },
});

export const { title } = say;

export function View(): JSX.Element {
  const [findings, setFindings] = useState<Of<"finding">[]>();
  const { busy, error, run } = useAction({ inPlace: true });
  const check = (): Promise<boolean> =>
    run(async () => setFindings((await fetchJson<Items<Of<"finding">>>("POST", apiUrl("/doctor"))).items));
  const download = (
    <a class="button" href={apiUrl("/backup")} download>
      <Download size={16} /> {say.download}
    </a>
  );
  return (
    <Page title={title}>
      <Card
        title={say.doctor}
        about={say.doctorAbout}
        actions={
          <Button kind="primary" busy={busy} onClick={check}>
            {say.run}
          </Button>
        }
        flush
      >
        {busy ? (
          <Loading />
        ) : error ? (
          <Failed error={new Error(error)} retry={check} />
        ) : findings ? (
          <Findings items={findings} />
        ) : (
          <Empty>{say.notRun}</Empty>
        )}
      </Card>
      <Card title={say.backup} about={say.backupAbout} actions={download} flush />
    </Page>
  );
}
