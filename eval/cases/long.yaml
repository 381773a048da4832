# Model-labelled. Page-long tasks with pasted logs or code, whose need is stated in one sentence.

# The need is at the end
- kind: positive
  expect: [send-email]
  request: |
    Some background. We moved checkout to the new cluster on Monday, and it was quiet until Wednesday morning, when customers began to see a spinner at the payment step. Support had about forty tickets by ten. At first we blamed the payment provider, but their status page was green and the sandbox answered at once. Rolling back made no difference, which cost us another half hour.

    2026-03-11 09:10:05 ERROR checkout upstream timed out after 3445ms, retrying
    2026-03-11 09:10:04 WARN  pool waited 763ms for a free connection
    2026-03-11 09:10:35 ERROR checkout upstream timed out after 504ms, retrying
    2026-03-11 09:11:52 INFO  auth token refreshed for session 1034
    2026-03-11 09:11:14 WARN  cache evicted 4795 keys under memory pressure
    2026-03-11 09:11:03 INFO  auth token refreshed for session 4816
    2026-03-11 09:12:25 INFO  gateway GET /api/cart 200 1831ms
    2026-03-11 09:12:02 INFO  auth token refreshed for session 1110
    2026-03-11 09:12:18 ERROR checkout upstream timed out after 1201ms, retrying
    2026-03-11 09:13:34 INFO  gateway GET /api/cart 200 4696ms
    2026-03-11 09:13:19 INFO  auth token refreshed for session 1500
    2026-03-11 09:13:06 INFO  auth token refreshed for session 4699
    2026-03-11 09:14:40 WARN  pool waited 3070ms for a free connection
    2026-03-11 09:14:06 INFO  auth token refreshed for session 534
    2026-03-11 09:14:36 INFO  gateway GET /api/cart 200 1707ms
    2026-03-11 09:15:31 WARN  cache evicted 4375 keys under memory pressure
    2026-03-11 09:15:27 INFO  gateway POST /api/orders 201 2593ms
    2026-03-11 09:15:29 INFO  auth token refreshed for session 3732
    2026-03-11 09:16:23 INFO  worker job reindex finished in 2055ms
    2026-03-11 09:16:50 WARN  pool waited 2019ms for a free connection
    2026-03-11 09:16:05 INFO  auth token refreshed for session 2479
    2026-03-11 09:17:33 ERROR checkout upstream timed out after 2833ms, retrying
    2026-03-11 09:17:46 ERROR checkout upstream timed out after 2378ms, retrying
    2026-03-11 09:17:38 INFO  gateway GET /api/cart 200 987ms
    2026-03-11 09:18:32 ERROR checkout upstream timed out after 1371ms, retrying
    2026-03-11 09:18:48 INFO  worker job reindex finished in 1265ms
    2026-03-11 09:18:59 ERROR checkout upstream timed out after 3474ms, retrying
    2026-03-11 09:19:02 WARN  cache evicted 655 keys under memory pressure
    2026-03-11 09:19:48 INFO  auth token refreshed for session 4714
    2026-03-11 09:19:50 INFO  gateway POST /api/orders 201 2590ms

    It turned out that the connection pool had been left at its default during the move. We raised it, restarted the workers one at a time, and the queue emptied within minutes. Nobody was charged twice. The alert that should have fired was still pointed at the old cluster, and that has been mended too.

    Please email ops@example.com to say that the incident is over.
- kind: positive
  expect: [pdf-tables]
  request: |
    Some background. We moved checkout to the new cluster on Monday, and it was quiet until Wednesday morning, when customers began to see a spinner at the payment step. Support had about forty tickets by ten. At first we blamed the payment provider, but their status page was green and the sandbox answered at once. Rolling back made no difference, which cost us another half hour.

    ```python
    class RetryQueue:
        def __init__(self, broker, attempts=5, base_delay=0.5):
            self.broker = broker
            self.attempts = attempts
            self.base_delay = base_delay
            self.pending = {}

        async def submit(self, job):
            if job.key in self.pending:
                return await self.pending[job.key]
            task = asyncio.create_task(self._run(job))
            self.pending[job.key] = task
            try:
                return await task
            finally:
                del self.pending[job.key]

        async def _run(self, job):
            for attempt in range(self.attempts):
                try:
                    async with self.broker.channel() as channel:
                        return await channel.publish(job.topic, job.payload)
                except BrokerUnavailable as error:
                    log.warning("attempt %d failed: %s", attempt, error)
                    await asyncio.sleep(self.base_delay * 2**attempt)
            raise GaveUp(job.key)

        async def drain(self):
            results = await asyncio.gather(*self.pending.values(), return_exceptions=True)
            failures = [result for result in results if isinstance(result, Exception)]
            for failure in failures:
                log.error("lost during shutdown: %r", failure)
            return len(failures)
    ```

    It turned out that the connection pool had been left at its default during the move. We raised it, restarted the workers one at a time, and the queue emptied within minutes. Nobody was charged twice. The alert that should have fired was still pointed at the old cluster, and that has been mended too.

    The vendor's limits are in a table on page 6 of sla.pdf. Pull that table out for me.
- kind: positive
  expect: [image-compress]
  request: |
    The album page is finished and I'm happy with the component:

    ```jsx
    export function Gallery({ albumId, onSelect }) {
      const [items, setItems] = useState([]);
      const [cursor, setCursor] = useState(null);
      const [busy, setBusy] = useState(false);

      const loadMore = useCallback(async () => {
        setBusy(true);
        try {
          const page = await api.albums.list(albumId, { after: cursor });
          setItems((seen) => [...seen, ...page.items]);
          setCursor(page.next);
        } finally {
          setBusy(false);
        }
      }, [albumId, cursor]);

      useEffect(() => {
        setItems([]);
        loadMore();
      }, [albumId]);

      return (
        <section className="gallery" aria-busy={busy}>
          {items.map((item) => (
            <Card key={item.id} title={item.title} onClick={() => onSelect(item)} />
          ))}
          {cursor && <button onClick={loadMore}>More</button>}
        </section>
      );
    }
    ```

    The build is clean too:

    [1/22] linked chunk legacy with 367 modules
    [2/22] restored forms from build cache after 825 ms
    [3/22] restored ui from build cache after 869 ms
    [4/22] compiled src/routes/index.ts in 494 ms
    [5/22] compiled src/core/index.ts in 757 ms
    [6/22] linked chunk admin with 600 modules
    [7/22] restored routes from build cache after 742 ms
    [8/22] restored admin from build cache after 364 ms
    [9/22] compiled src/store/index.ts in 372 ms
    [10/22] warning: src/forms/hooks.ts:128 value is never read
    [11/22] restored core from build cache after 232 ms
    [12/22] linked chunk billing with 765 modules
    [13/22] warning: src/i18n/hooks.ts:409 value is never read
    [14/22] restored ui from build cache after 179 ms
    [15/22] restored i18n from build cache after 571 ms
    [16/22] linked chunk billing with 847 modules
    [17/22] restored charts from build cache after 294 ms
    [18/22] restored theme from build cache after 708 ms
    [19/22] restored profile from build cache after 163 ms
    [20/22] compiled src/billing/index.ts in 163 ms
    [21/22] warning: src/admin/hooks.ts:247 value is never read
    [22/22] compiled src/store/index.ts in 860 ms

    Last thing: cover.jpg is 9 MB, so get it under 300 KB.
- kind: positive
  expect: [sqlite-query]
  request: |
    先说下背景。我们周一把下单服务迁到了新集群，前两天都挺正常，周三早上开始有用户反馈支付页面一直转圈，到十点客服那边已经积了四十多个工单。一开始怀疑是支付渠道的问题，但对方说一切正常，沙箱环境也是秒回。后来回滚了一次，没有任何效果，白白耽误了半个小时。

    java.lang.IllegalStateException: session already closed
        at com.example.store.Session.ensureOpen(Session.java:185)
        at com.example.store.Session.flush(Session.java:97)
        at com.example.store.UnitOfWork.commit(UnitOfWork.java:222)
        at com.example.orders.OrderService.place(OrderService.java:353)
        at com.example.orders.OrderService.placeWithRetry(OrderService.java:44)
        at com.example.orders.OrderController.create(OrderController.java:57)
        at com.example.web.Dispatcher.invoke(Dispatcher.java:294)
        at com.example.web.Dispatcher.dispatch(Dispatcher.java:68)
        at com.example.web.AuthFilter.apply(AuthFilter.java:207)
        at com.example.web.TraceFilter.apply(TraceFilter.java:318)
        at com.example.web.FilterChain.next(FilterChain.java:49)
        at com.example.net.Connection.onRequest(Connection.java:279)
        at com.example.net.EventLoop.poll(EventLoop.java:129)
        at com.example.net.EventLoop.run(EventLoop.java:39)
    Caused by: java.net.SocketException: Connection reset
        at com.example.store.Wire.read(Wire.java:88)
        ... 14 more

    2026-03-11 09:10:37 WARN  pool waited 2172ms for a free connection
    2026-03-11 09:10:18 INFO  gateway GET /api/cart 200 1213ms
    2026-03-11 09:10:26 INFO  auth token refreshed for session 3044
    2026-03-11 09:11:39 INFO  auth token refreshed for session 2630
    2026-03-11 09:11:08 WARN  cache evicted 4242 keys under memory pressure
    2026-03-11 09:11:39 WARN  cache evicted 462 keys under memory pressure
    2026-03-11 09:12:29 INFO  gateway POST /api/orders 201 4601ms
    2026-03-11 09:12:25 ERROR checkout upstream timed out after 3288ms, retrying
    2026-03-11 09:12:25 INFO  gateway GET /api/cart 200 3964ms
    2026-03-11 09:13:40 ERROR checkout upstream timed out after 529ms, retrying
    2026-03-11 09:13:12 INFO  gateway GET /api/cart 200 1730ms
    2026-03-11 09:13:28 WARN  pool waited 920ms for a free connection
    2026-03-11 09:14:21 INFO  auth token refreshed for session 450
    2026-03-11 09:14:06 INFO  gateway GET /api/cart 200 4663ms

    最后发现是迁移的时候连接池用了默认值，调大之后逐台重启，几分钟积压就消化完了，也没有出现重复扣款。本该触发的告警还指向旧集群，现在也已经改好了。这些都已经处理完，不用再排查。

    现在帮我在 orders.db 里用 SQL 查一下周三失败的订单有多少条。
- kind: positive
  expect: [weekly-report]
  request: |
    先说下背景。我们周一把下单服务迁到了新集群，前两天都挺正常，周三早上开始有用户反馈支付页面一直转圈，到十点客服那边已经积了四十多个工单。一开始怀疑是支付渠道的问题，但对方说一切正常，沙箱环境也是秒回。后来回滚了一次，没有任何效果，白白耽误了半个小时。

    Mar 11 02:05:09 node2 containerd: shim 1762 exited with status 137
    Mar 11 02:06:23 node2 containerd: shim 517 exited with status 137
    Mar 11 02:07:04 node2 systemd[1]: Started session 6264 of user deploy.
    Mar 11 02:08:09 node2 kubelet: liveness probe failed for pod api-5791
    Mar 11 02:09:38 node2 kubelet: liveness probe failed for pod api-7868
    Mar 11 02:10:07 node2 kernel: eth0 link flapped, carrier lost for 8096 ms
    Mar 11 02:11:29 node2 sshd[8027]: Connection closed by authenticating user
    Mar 11 02:12:19 node2 kernel: eth0 link flapped, carrier lost for 2461 ms
    Mar 11 02:13:06 node2 kubelet: liveness probe failed for pod api-4437
    Mar 11 02:14:30 node2 systemd[1]: Started session 8559 of user deploy.
    Mar 11 02:15:01 node2 systemd[1]: Started session 8754 of user deploy.
    Mar 11 02:16:23 node2 systemd[1]: Started session 8999 of user deploy.
    Mar 11 02:17:58 node2 kernel: eth0 link flapped, carrier lost for 8752 ms
    Mar 11 02:18:19 node2 kernel: eth0 link flapped, carrier lost for 4378 ms
    Mar 11 02:19:33 node2 kubelet: liveness probe failed for pod api-2836
    Mar 11 02:20:22 node2 systemd[1]: Started session 8825 of user deploy.
    Mar 11 02:21:34 node2 containerd: shim 5501 exited with status 137
    Mar 11 02:22:40 node2 systemd[1]: Started session 3297 of user deploy.
    Mar 11 02:23:51 node2 systemd[1]: Started session 6664 of user deploy.
    Mar 11 02:24:47 node2 systemd[1]: Started session 3375 of user deploy.
    Mar 11 02:25:33 node2 sshd[5925]: Connection closed by authenticating user
    Mar 11 02:26:46 node2 kernel: eth0 link flapped, carrier lost for 557 ms
    Mar 11 02:27:50 node2 kubelet: liveness probe failed for pod api-7837
    Mar 11 02:28:16 node2 systemd[1]: Started session 5740 of user deploy.
    Mar 11 02:29:28 node2 kubelet: liveness probe failed for pod api-6074
    Mar 11 02:30:05 node2 systemd[1]: Started session 1773 of user deploy.
    Mar 11 02:31:14 node2 sshd[3322]: Connection closed by authenticating user
    Mar 11 02:32:21 node2 systemd[1]: Started session 8007 of user deploy.

    最后发现是迁移的时候连接池用了默认值，调大之后逐台重启，几分钟积压就消化完了，也没有出现重复扣款。本该触发的告警还指向旧集群，现在也已经改好了。这些都已经处理完，不用再排查。

    把上面这些事写进我这周的周报。
- kind: positive
  expect: [date-calc]
  request: |
    Some background. We moved checkout to the new cluster on Monday, and it was quiet until Wednesday morning, when customers began to see a spinner at the payment step. Support had about forty tickets by ten. At first we blamed the payment provider, but their status page was green and the sandbox answered at once. Rolling back made no difference, which cost us another half hour.

    Mar 11 02:05:39 node2 containerd: shim 131 exited with status 137
    Mar 11 02:06:30 node2 kubelet: liveness probe failed for pod api-1489
    Mar 11 02:07:53 node2 kernel: eth0 link flapped, carrier lost for 6465 ms
    Mar 11 02:08:50 node2 systemd[1]: Started session 7932 of user deploy.
    Mar 11 02:09:56 node2 systemd[1]: Started session 7209 of user deploy.
    Mar 11 02:10:50 node2 kubelet: liveness probe failed for pod api-1521
    Mar 11 02:11:51 node2 sshd[7688]: Connection closed by authenticating user
    Mar 11 02:12:25 node2 kernel: eth0 link flapped, carrier lost for 2702 ms
    Mar 11 02:13:10 node2 systemd[1]: Started session 551 of user deploy.
    Mar 11 02:14:09 node2 containerd: shim 7724 exited with status 137
    Mar 11 02:15:51 node2 systemd[1]: Started session 7871 of user deploy.
    Mar 11 02:16:42 node2 kubelet: liveness probe failed for pod api-2654
    Mar 11 02:17:35 node2 containerd: shim 2246 exited with status 137
    Mar 11 02:18:01 node2 kernel: eth0 link flapped, carrier lost for 1783 ms
    Mar 11 02:19:33 node2 systemd[1]: Started session 7207 of user deploy.
    Mar 11 02:20:55 node2 systemd[1]: Started session 3557 of user deploy.
    Mar 11 02:21:01 node2 kubelet: liveness probe failed for pod api-3586
    Mar 11 02:22:18 node2 containerd: shim 4040 exited with status 137
    Mar 11 02:23:48 node2 containerd: shim 5441 exited with status 137
    Mar 11 02:24:16 node2 containerd: shim 6965 exited with status 137
    Mar 11 02:25:53 node2 systemd[1]: Started session 1097 of user deploy.
    Mar 11 02:26:58 node2 kubelet: liveness probe failed for pod api-7606
    Mar 11 02:27:42 node2 containerd: shim 8566 exited with status 137
    Mar 11 02:28:26 node2 containerd: shim 2242 exited with status 137
    Mar 11 02:29:34 node2 systemd[1]: Started session 8677 of user deploy.
    Mar 11 02:30:32 node2 kernel: eth0 link flapped, carrier lost for 7311 ms
    Mar 11 02:31:49 node2 systemd[1]: Started session 164 of user deploy.
    Mar 11 02:32:49 node2 systemd[1]: Started session 2923 of user deploy.

    It turned out that the connection pool had been left at its default during the move. We raised it, restarted the workers one at a time, and the queue emptied within minutes. Nobody was charged twice. The alert that should have fired was still pointed at the old cluster, and that has been mended too.

    We owe the customer a review within 45 days of 11 March. What date is that?

# The need is at the start
- kind: positive
  expect: [file-search]
  request: |
    Find every file under ~/runbooks that mentions the connection pool. The rest is only context.

    Some background. We moved checkout to the new cluster on Monday, and it was quiet until Wednesday morning, when customers began to see a spinner at the payment step. Support had about forty tickets by ten. At first we blamed the payment provider, but their status page was green and the sandbox answered at once. Rolling back made no difference, which cost us another half hour.

    java.lang.IllegalStateException: session already closed
        at com.example.store.Session.ensureOpen(Session.java:185)
        at com.example.store.Session.flush(Session.java:97)
        at com.example.store.UnitOfWork.commit(UnitOfWork.java:222)
        at com.example.orders.OrderService.place(OrderService.java:353)
        at com.example.orders.OrderService.placeWithRetry(OrderService.java:44)
        at com.example.orders.OrderController.create(OrderController.java:57)
        at com.example.web.Dispatcher.invoke(Dispatcher.java:294)
        at com.example.web.Dispatcher.dispatch(Dispatcher.java:68)
        at com.example.web.AuthFilter.apply(AuthFilter.java:207)
        at com.example.web.TraceFilter.apply(TraceFilter.java:318)
        at com.example.web.FilterChain.next(FilterChain.java:49)
        at com.example.net.Connection.onRequest(Connection.java:279)
        at com.example.net.EventLoop.poll(EventLoop.java:129)
        at com.example.net.EventLoop.run(EventLoop.java:39)
    Caused by: java.net.SocketException: Connection reset
        at com.example.store.Wire.read(Wire.java:88)
        ... 14 more

    2026-03-11 09:10:09 ERROR checkout upstream timed out after 1005ms, retrying
    2026-03-11 09:10:35 INFO  gateway GET /api/cart 200 2690ms
    2026-03-11 09:10:43 INFO  auth token refreshed for session 4367
    2026-03-11 09:11:35 ERROR checkout upstream timed out after 889ms, retrying
    2026-03-11 09:11:56 INFO  auth token refreshed for session 485
    2026-03-11 09:11:15 WARN  pool waited 2288ms for a free connection
    2026-03-11 09:12:02 INFO  gateway POST /api/orders 201 820ms
    2026-03-11 09:12:32 ERROR checkout upstream timed out after 4621ms, retrying
    2026-03-11 09:12:01 INFO  gateway POST /api/orders 201 539ms
    2026-03-11 09:13:28 INFO  worker job reindex finished in 4161ms
    2026-03-11 09:13:38 INFO  auth token refreshed for session 1653
    2026-03-11 09:13:44 INFO  worker job reindex finished in 3725ms
    2026-03-11 09:14:32 INFO  auth token refreshed for session 3936
    2026-03-11 09:14:32 WARN  pool waited 4306ms for a free connection

    It turned out that the connection pool had been left at its default during the move. We raised it, restarted the workers one at a time, and the queue emptied within minutes. Nobody was charged twice. The alert that should have fired was still pointed at the old cluster, and that has been mended too.
- kind: positive
  expect: [translate]
  request: |
    把下面这份故障说明翻译成英文，日志保持原样。

    先说下背景。我们周一把下单服务迁到了新集群，前两天都挺正常，周三早上开始有用户反馈支付页面一直转圈，到十点客服那边已经积了四十多个工单。一开始怀疑是支付渠道的问题，但对方说一切正常，沙箱环境也是秒回。后来回滚了一次，没有任何效果，白白耽误了半个小时。

    2026-03-11 09:10:56 INFO  worker job reindex finished in 4603ms
    2026-03-11 09:10:57 WARN  pool waited 3686ms for a free connection
    2026-03-11 09:10:08 ERROR checkout upstream timed out after 1016ms, retrying
    2026-03-11 09:11:25 ERROR checkout upstream timed out after 2608ms, retrying
    2026-03-11 09:11:04 WARN  cache evicted 1991 keys under memory pressure
    2026-03-11 09:11:27 INFO  gateway GET /api/cart 200 1762ms
    2026-03-11 09:12:42 INFO  worker job reindex finished in 1022ms
    2026-03-11 09:12:57 INFO  gateway POST /api/orders 201 1285ms
    2026-03-11 09:12:45 WARN  cache evicted 3019 keys under memory pressure
    2026-03-11 09:13:09 INFO  worker job reindex finished in 1144ms
    2026-03-11 09:13:29 WARN  pool waited 791ms for a free connection
    2026-03-11 09:13:25 ERROR checkout upstream timed out after 1353ms, retrying
    2026-03-11 09:14:42 INFO  gateway POST /api/orders 201 1852ms
    2026-03-11 09:14:10 WARN  cache evicted 3555 keys under memory pressure
    2026-03-11 09:14:32 ERROR checkout upstream timed out after 2798ms, retrying
    2026-03-11 09:15:26 WARN  pool waited 2941ms for a free connection
    2026-03-11 09:15:20 INFO  gateway GET /api/cart 200 3017ms
    2026-03-11 09:15:01 INFO  worker job reindex finished in 4558ms
    2026-03-11 09:16:29 ERROR checkout upstream timed out after 168ms, retrying
    2026-03-11 09:16:24 INFO  worker job reindex finished in 4258ms
    2026-03-11 09:16:39 INFO  worker job reindex finished in 4216ms
    2026-03-11 09:17:04 INFO  gateway GET /api/cart 200 1892ms
    2026-03-11 09:17:56 INFO  gateway GET /api/cart 200 708ms
    2026-03-11 09:17:16 INFO  worker job reindex finished in 344ms
    2026-03-11 09:18:57 INFO  gateway POST /api/orders 201 1507ms
    2026-03-11 09:18:17 INFO  gateway POST /api/orders 201 1081ms
    2026-03-11 09:18:52 ERROR checkout upstream timed out after 2138ms, retrying
    2026-03-11 09:19:25 WARN  pool waited 4415ms for a free connection

    最后发现是迁移的时候连接池用了默认值，调大之后逐台重启，几分钟积压就消化完了，也没有出现重复扣款。本该触发的告警还指向旧集群，现在也已经改好了。这些都已经处理完，不用再排查。
- kind: positive
  expect: [csv-summary]
  request: |
    I need the mean, median and max of each column in latency.csv. Here is how it came about.

    Some background. We moved checkout to the new cluster on Monday, and it was quiet until Wednesday morning, when customers began to see a spinner at the payment step. Support had about forty tickets by ten. At first we blamed the payment provider, but their status page was green and the sandbox answered at once. Rolling back made no difference, which cost us another half hour.

    ```python
    class RetryQueue:
        def __init__(self, broker, attempts=5, base_delay=0.5):
            self.broker = broker
            self.attempts = attempts
            self.base_delay = base_delay
            self.pending = {}

        async def submit(self, job):
            if job.key in self.pending:
                return await self.pending[job.key]
            task = asyncio.create_task(self._run(job))
            self.pending[job.key] = task
            try:
                return await task
            finally:
                del self.pending[job.key]

        async def _run(self, job):
            for attempt in range(self.attempts):
                try:
                    async with self.broker.channel() as channel:
                        return await channel.publish(job.topic, job.payload)
                except BrokerUnavailable as error:
                    log.warning("attempt %d failed: %s", attempt, error)
                    await asyncio.sleep(self.base_delay * 2**attempt)
            raise GaveUp(job.key)

        async def drain(self):
            results = await asyncio.gather(*self.pending.values(), return_exceptions=True)
            failures = [result for result in results if isinstance(result, Exception)]
            for failure in failures:
                log.error("lost during shutdown: %r", failure)
            return len(failures)
    ```

    [1/10] restored legacy from build cache after 343 ms
    [2/10] compiled src/routes/index.ts in 67 ms
    [3/10] warning: src/i18n/hooks.ts:83 value is never read
    [4/10] linked chunk core with 658 modules
    [5/10] compiled src/routes/index.ts in 94 ms
    [6/10] warning: src/ui/hooks.ts:279 value is never read
    [7/10] compiled src/store/index.ts in 20 ms
    [8/10] linked chunk charts with 436 modules
    [9/10] linked chunk forms with 141 modules
    [10/10] compiled src/charts/index.ts in 735 ms

    It turned out that the connection pool had been left at its default during the move. We raised it, restarted the workers one at a time, and the queue emptied within minutes. Nobody was charged twice. The alert that should have fired was still pointed at the old cluster, and that has been mended too.

# The need is in the middle
- kind: positive
  expect: [image-resize]
  request: |
    Here is the component as it stands:

    ```jsx
    export function Gallery({ albumId, onSelect }) {
      const [items, setItems] = useState([]);
      const [cursor, setCursor] = useState(null);
      const [busy, setBusy] = useState(false);

      const loadMore = useCallback(async () => {
        setBusy(true);
        try {
          const page = await api.albums.list(albumId, { after: cursor });
          setItems((seen) => [...seen, ...page.items]);
          setCursor(page.next);
        } finally {
          setBusy(false);
        }
      }, [albumId, cursor]);

      useEffect(() => {
        setItems([]);
        loadMore();
      }, [albumId]);

      return (
        <section className="gallery" aria-busy={busy}>
          {items.map((item) => (
            <Card key={item.id} title={item.title} onClick={() => onSelect(item)} />
          ))}
          {cursor && <button onClick={loadMore}>More</button>}
        </section>
      );
    }
    ```

    While you're here, scale placeholder.png to 320 by 240 pixels.

    For the record, this is the last build:

    [1/26] warning: src/ui/hooks.ts:174 value is never read
    [2/26] linked chunk core with 194 modules
    [3/26] warning: src/routes/hooks.ts:652 value is never read
    [4/26] linked chunk charts with 786 modules
    [5/26] warning: src/routes/hooks.ts:465 value is never read
    [6/26] warning: src/routes/hooks.ts:364 value is never read
    [7/26] compiled src/routes/index.ts in 46 ms
    [8/26] compiled src/core/index.ts in 759 ms
    [9/26] warning: src/charts/hooks.ts:495 value is never read
    [10/26] warning: src/store/hooks.ts:117 value is never read
    [11/26] restored admin from build cache after 515 ms
    [12/26] restored charts from build cache after 324 ms
    [13/26] warning: src/profile/hooks.ts:359 value is never read
    [14/26] warning: src/legacy/hooks.ts:755 value is never read
    [15/26] warning: src/i18n/hooks.ts:364 value is never read
    [16/26] compiled src/billing/index.ts in 23 ms
    [17/26] compiled src/admin/index.ts in 767 ms
    [18/26] linked chunk i18n with 176 modules
    [19/26] compiled src/ui/index.ts in 690 ms
    [20/26] restored charts from build cache after 695 ms
    [21/26] linked chunk forms with 257 modules
    [22/26] linked chunk core with 479 modules
    [23/26] warning: src/billing/hooks.ts:284 value is never read
    [24/26] restored core from build cache after 278 ms
    [25/26] linked chunk theme with 569 modules
    [26/26] linked chunk profile with 44 modules
- kind: positive
  expect: [pdf-merge]
  request: |
    先说下背景。我们周一把下单服务迁到了新集群，前两天都挺正常，周三早上开始有用户反馈支付页面一直转圈，到十点客服那边已经积了四十多个工单。一开始怀疑是支付渠道的问题，但对方说一切正常，沙箱环境也是秒回。后来回滚了一次，没有任何效果，白白耽误了半个小时。

    ```python
    class RetryQueue:
        def __init__(self, broker, attempts=5, base_delay=0.5):
            self.broker = broker
            self.attempts = attempts
            self.base_delay = base_delay
            self.pending = {}

        async def submit(self, job):
            if job.key in self.pending:
                return await self.pending[job.key]
            task = asyncio.create_task(self._run(job))
            self.pending[job.key] = task
            try:
                return await task
            finally:
                del self.pending[job.key]

        async def _run(self, job):
            for attempt in range(self.attempts):
                try:
                    async with self.broker.channel() as channel:
                        return await channel.publish(job.topic, job.payload)
                except BrokerUnavailable as error:
                    log.warning("attempt %d failed: %s", attempt, error)
                    await asyncio.sleep(self.base_delay * 2**attempt)
            raise GaveUp(job.key)

        async def drain(self):
            results = await asyncio.gather(*self.pending.values(), return_exceptions=True)
            failures = [result for result in results if isinstance(result, Exception)]
            for failure in failures:
                log.error("lost during shutdown: %r", failure)
            return len(failures)
    ```

    顺便把 复盘.pdf 和 附录.pdf 合并成一个文件。

    Mar 11 02:05:56 node2 kubelet: liveness probe failed for pod api-3669
    Mar 11 02:06:22 node2 systemd[1]: Started session 117 of user deploy.
    Mar 11 02:07:21 node2 sshd[1474]: Connection closed by authenticating user
    Mar 11 02:08:30 node2 kubelet: liveness probe failed for pod api-8337
    Mar 11 02:09:41 node2 systemd[1]: Started session 4166 of user deploy.
    Mar 11 02:10:32 node2 kernel: eth0 link flapped, carrier lost for 1588 ms
    Mar 11 02:11:16 node2 kernel: eth0 link flapped, carrier lost for 2457 ms
    Mar 11 02:12:25 node2 containerd: shim 782 exited with status 137
    Mar 11 02:13:25 node2 kernel: eth0 link flapped, carrier lost for 5009 ms
    Mar 11 02:14:19 node2 systemd[1]: Started session 1484 of user deploy.
    Mar 11 02:15:37 node2 containerd: shim 2643 exited with status 137
    Mar 11 02:16:42 node2 containerd: shim 6481 exited with status 137
    Mar 11 02:17:48 node2 kubelet: liveness probe failed for pod api-8196
    Mar 11 02:18:09 node2 kubelet: liveness probe failed for pod api-2471

    最后发现是迁移的时候连接池用了默认值，调大之后逐台重启，几分钟积压就消化完了，也没有出现重复扣款。本该触发的告警还指向旧集群，现在也已经改好了。这些都已经处理完，不用再排查。
- kind: positive
  expect: [text-diff]
  request: |
    Some background. We moved checkout to the new cluster on Monday, and it was quiet until Wednesday morning, when customers began to see a spinner at the payment step. Support had about forty tickets by ten. At first we blamed the payment provider, but their status page was green and the sandbox answered at once. Rolling back made no difference, which cost us another half hour.

    2026-03-11 09:10:02 INFO  gateway POST /api/orders 201 4222ms
    2026-03-11 09:10:40 ERROR checkout upstream timed out after 4161ms, retrying
    2026-03-11 09:10:08 INFO  auth token refreshed for session 4151
    2026-03-11 09:11:36 INFO  gateway POST /api/orders 201 151ms
    2026-03-11 09:11:52 WARN  cache evicted 4804 keys under memory pressure
    2026-03-11 09:11:51 WARN  cache evicted 1903 keys under memory pressure
    2026-03-11 09:12:05 INFO  gateway GET /api/cart 200 362ms
    2026-03-11 09:12:08 WARN  cache evicted 2974 keys under memory pressure
    2026-03-11 09:12:06 ERROR checkout upstream timed out after 3717ms, retrying
    2026-03-11 09:13:35 INFO  gateway GET /api/cart 200 174ms
    2026-03-11 09:13:40 INFO  auth token refreshed for session 2023
    2026-03-11 09:13:31 INFO  worker job reindex finished in 47ms
    2026-03-11 09:14:29 INFO  gateway POST /api/orders 201 594ms
    2026-03-11 09:14:47 INFO  auth token refreshed for session 4404
    2026-03-11 09:14:05 WARN  cache evicted 4328 keys under memory pressure
    2026-03-11 09:15:04 WARN  cache evicted 3901 keys under memory pressure

    Can you compare pool.old.conf with pool.conf and show me which lines differ?

    java.lang.IllegalStateException: session already closed
        at com.example.store.Session.ensureOpen(Session.java:185)
        at com.example.store.Session.flush(Session.java:97)
        at com.example.store.UnitOfWork.commit(UnitOfWork.java:222)
        at com.example.orders.OrderService.place(OrderService.java:353)
        at com.example.orders.OrderService.placeWithRetry(OrderService.java:44)
        at com.example.orders.OrderController.create(OrderController.java:57)
        at com.example.web.Dispatcher.invoke(Dispatcher.java:294)
        at com.example.web.Dispatcher.dispatch(Dispatcher.java:68)
        at com.example.web.AuthFilter.apply(AuthFilter.java:207)
        at com.example.web.TraceFilter.apply(TraceFilter.java:318)
        at com.example.web.FilterChain.next(FilterChain.java:49)
        at com.example.net.Connection.onRequest(Connection.java:279)
        at com.example.net.EventLoop.poll(EventLoop.java:129)
        at com.example.net.EventLoop.run(EventLoop.java:39)
    Caused by: java.net.SocketException: Connection reset
        at com.example.store.Wire.read(Wire.java:88)
        ... 14 more

    It turned out that the connection pool had been left at its default during the move. We raised it, restarted the workers one at a time, and the queue emptied within minutes. Nobody was charged twice. The alert that should have fired was still pointed at the old cluster, and that has been mended too.
