import type { JSX } from "preact";
import { change, useApi } from "../../lib/api.ts";
import { texts } from "../../lib/locale.ts";
import { useRoute } from "../../lib/route.ts";
import type { Items, Of } from "../../lib/types.ts";
import { common } from "../../lib/words.ts";
import { Button, SearchBox } from "../../ui/controls.tsx";
import { confirmed, useAction } from "../../ui/feedback.tsx";
import { Card, Page } from "../../ui/layout.tsx";
import { Row } from "../../ui/setting-row.tsx";
import { Empty, Loaded, Pager, useOffset } from "../../ui/states.tsx";
import type { GroupProps } from "./props.ts";

type Member = Of<"member">;

const FOUND_SHOWN = 8;

const say = texts({
  en: {
    title: "Blocked members",
    about: "The bot neither answers nor keeps what they write here. They stay in the group.",
    find: "Find a member to block",
    block: "Block",
    unblock: "Unblock",
    nobody: "Nobody is blocked.",
  },
  "zh-CN": {
    title: "已屏蔽的成员",
    about: "机器人不会回答或保存他们在本群的消息，但他们仍然在群里。",
    find: "查找要屏蔽的成员",
    block: "屏蔽",
    unblock: "解除屏蔽",
    nobody: "目前没有屏蔽任何人。",
  },
});

export const { title } = say;

export function View({ base }: GroupProps): JSX.Element {
  const [search, offset] = [useRoute().query.get("search") ?? "", useOffset()];
  const blocked = useApi<Items<Member>>(`${base}/blocked`, { offset });
  const found = useApi<Items<Member>>(search ? `${base}/members` : undefined, { search, limit: FOUND_SHOWN });
  const { run } = useAction();
  async function set({ id, name }: Member, wanted: boolean): Promise<void> {
    if (wanted && !(await confirmed({ title: `${say.block} ${name}?`, text: say.about, verb: say.block }))) return;
    await run(() => change("PUT", `${base}/blocked/${id}`, { blocked: wanted }), common.saved);
  }
  const row = (member: Member): JSX.Element => {
    const isBlocked = blocked.data?.items.some(({ id }) => id === member.id);
    const verb = isBlocked ? say.unblock : say.block;
    return (
      <Row
        key={member.id}
        title={member.name || member.id}
        about={[member.username && `@${member.username}`, member.id].filter(Boolean).join(" · ")}
      >
        <Button label={`${verb}: ${member.name}`} onClick={() => set(member, !isBlocked)}>
          {verb}
        </Button>
      </Row>
    );
  };
  return (
    <Page title={title} about={say.about}>
      <SearchBox label={say.find} />
      {search ? (
        <Loaded from={found}>
          {({ items }) => <Card flush>{items.length ? items.map(row) : <Empty>{common.noMatch}</Empty>}</Card>}
        </Loaded>
      ) : (
        <Loaded from={blocked}>
          {({ items, next }) => (
            <>
              <Card flush>{items.length ? items.map(row) : <Empty>{say.nobody}</Empty>}</Card>
              <Pager offset={offset} next={next} />
            </>
          )}
        </Loaded>
      )}
    </Page>
  );
}
