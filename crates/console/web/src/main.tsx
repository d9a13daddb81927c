import "@fontsource-variable/inter";
import "./ui/tokens.css";
import "./ui/base.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { RouterProvider } from "react-router/dom";
import { api, queryClient } from "./api";
import { router } from "./app/router";
import { Toasts } from "./ui";

// The router draws nothing until it has the screen's script, and every screen then waits for this.
if (location.pathname.startsWith("/t/")) {
  void queryClient.prefetchQuery(api.queryOptions("get", "/api/v1/me"));
}

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <RouterProvider router={router} />
      <Toasts />
    </QueryClientProvider>
  </StrictMode>,
);
