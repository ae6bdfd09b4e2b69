import { CSPProvider } from "@base-ui/react/csp-provider";
import { Tooltip } from "@base-ui/react/tooltip";
import { QueryClientProvider } from "@tanstack/react-query";
import { RouterProvider } from "@tanstack/react-router";
import { meQuery, queryClient, reviewQuery } from "@/api/queries";
import { useAppliedTheme } from "@/browser/theme";
import { adopt } from "@/features/review/state";
import { Toasts } from "@/ui/Toasts";
import type { FirstScreen } from "./FirstScreen";
import { root } from "./root";
import { router } from "./router";

function App() {
  useAppliedTheme();
  return (
    <CSPProvider disableStyleElements>
      <QueryClientProvider client={queryClient}>
        <Tooltip.Provider delay={400}>
          <RouterProvider router={router} />
          <Toasts />
        </Tooltip.Provider>
      </QueryClientProvider>
    </CSPProvider>
  );
}

export async function showApp(firstScreen: FirstScreen | undefined) {
  const render = () => root.render(<App />);
  if (!firstScreen) return render();

  // With all of this at hand, the first render draws the review again, and no spinner.
  const { opened } = firstScreen;
  const read = async () => {
    await queryClient.prefetchQuery(meQuery);
    await Promise.all([queryClient.prefetchQuery(reviewQuery(opened.reviewId)), adopt(opened)]);
  };
  // Whatever fails here is read again by the page, which can say why.
  await Promise.allSettled([router.load(), read()]);
  firstScreen.handOver(render);
}
