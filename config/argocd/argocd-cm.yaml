# Argo CD's health check for plumb's kinds. This is a patch for its ConfigMap:
#   kubectl -n argocd patch configmap argocd-cm --patch-file argocd-cm.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.plumb.dev_Config: &check |
    -- The reasons that are no failure. With any other, an object that is not Ready is Degraded.
    local waits = {
      Suspended = "Suspended",
      AwaitingApproval = "Suspended",
      Progressing = "Progressing",
      SchemaNotReady = "Progressing",
      Busy = "Progressing",
      RollingOut = "Progressing",
      Holding = "Progressing",
      OutsideWindow = "Progressing",
      AwaitingSet = "Progressing",
    }

    local conditions = {}
    if obj.status ~= nil and obj.status.conditions ~= nil then
      for _, condition in ipairs(obj.status.conditions) do
        if condition.observedGeneration == obj.metadata.generation then
          conditions[condition.type] = condition
        end
      end
    end

    local function unless(condition, otherwise)
      return {status = waits[condition.reason] or otherwise, message = condition.message}
    end

    local ready, inSync = conditions.Ready, conditions.InSync
    if ready == nil then
      return {status = "Progressing", message = "waiting for the operator"}
    elseif ready.status == "Unknown" then
      return unless(ready, "Progressing")
    elseif ready.status == "False" then
      return unless(ready, "Degraded")
    elseif obj.spec.suspend then
      return {status = "Suspended", message = "spec.suspend is set"}
    elseif inSync ~= nil and inSync.status == "False" and inSync.reason ~= "Deviated" then
      -- Drift should be reverted, and is not.
      return unless(inSync, "Degraded")
    end
    -- An accepted deviation is as the Config allows, so it shows only in the message.
    return {status = "Healthy", message = (inSync or ready).message}
  resource.customizations.health.plumb.dev_ConfigSet: *check
  resource.customizations.health.plumb.dev_Deviation: *check
  resource.customizations.health.plumb.dev_Schema: *check
  resource.customizations.health.plumb.dev_Target: *check
