package io.gpuaas.adapter.gitops;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.cost.output.Yaml;
import io.gpuaas.cost.request.Catalog;
import io.gpuaas.cost.request.GpuRequest;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A Backstage template with the form for a {@link GpuRequest}. It opens a pull request with the request as JSON. */
public final class BackstageTemplate {
    /** {@code dump} escapes each value as JSON. The user comes from the login, not from the form. */
    private static final String REQUEST = """
            {
            {%- for key, value in values.form %}
              ${{ key | dump }}: ${{ value | dump }},
            {%- endfor %}
              "user": ${{ values.user | dump }}
            }
            """;

    private BackstageTemplate() {}

    /** Returns the template and its skeleton, by path. The repository is on GitHub, as {@code owner/name}. */
    public static SortedMap<String, String> files(Catalog catalog, String repository) {
        if (!repository.matches("[-\\w]{1,39}/[-\\w.]{1,100}")) {
            throw new BadInputException("Write the repository as owner/name, not '" + Texts.excerpt(repository) + "'");
        }
        if (catalog.teams().isEmpty()
                || catalog.models().stream().anyMatch(it -> it.name().contains("{"))) {
            throw new BadInputException("The form needs a catalog with teams, and with no brace in a model's name");
        }
        ObjectNode template = Json.object()
                .put("apiVersion", "scaffolder.backstage.io/v1beta3")
                .put("kind", "Template");
        template.putObject("metadata").put("name", "gpu-request").put("title", "Request GPUs");
        ObjectNode spec = template.putObject("spec").put("owner", "platform").put("type", "service");
        addForm(spec.putArray("parameters"), catalog);
        String place = "${{ parameters.team }}/${{ parameters.name }}";
        step(spec, "render", "Write the request", "fetch:template")
                .put("url", "./skeleton")
                .put("targetPath", "requests/" + place)
                .putObject("values")
                .put("form", "${{ parameters }}")
                .put("user", "${{ user.ref }}");
        step(spec, "propose", "Propose it", "publish:github:pull-request")
                .put("repoUrl", "github.com?owner=" + repository.replace("/", "&repo="))
                .put("branchName", "gpu/" + place)
                .put("title", "GPU request " + place)
                .put("description", "Check and render it with gpuaas request.");
        spec.putObject("output")
                .putArray("links")
                .addObject()
                .put("title", "Pull request")
                .put("url", "${{ steps.propose.output.remoteUrl }}");
        return Collections.unmodifiableSortedMap(new TreeMap<>(
                Map.of("template.yaml", Yaml.printAll(List.of(template)), "skeleton/request.json", REQUEST)));
    }

    private static void addForm(ArrayNode pages, Catalog catalog) {
        ObjectNode what = page(pages, "What to run", "name", "team", "image");
        field(what, "name", "Name", "string").put("pattern", "^[a-z]([-a-z0-9]{0,38}[a-z0-9])?$");
        choice(what, "team", "Team", catalog.teams());
        choice(what, "kind", "Kind", List.of("job", "endpoint")).put("default", "job");
        field(what, "image", "Image", "string");
        field(what, "command", "Command, a word to a line; for an endpoint, more arguments", "array")
                .putObject("items")
                .put("type", "string");
        field(what, "env", "Variables. They go into Git, so give no secret", "object")
                .putObject("additionalProperties")
                .put("type", "string");

        ObjectNode where = page(pages, "On what", "gpus");
        count(where, "gpus", "GPUs for each pod").put("default", 1);
        choice(where, "model", "Card, if it matters", catalog.models());
        if (!catalog.profiles().isEmpty()) {
            choice(where, "profile", "MIG profile, for a part of a card", catalog.profiles());
        }
        field(where, "cpus", "CPUs for each pod", "number");
        field(where, "memoryGib", "GiB of memory for each pod", "number");
        choice(where, "isolation", "Isolation needed", List.of("orchestration", "partition", "virtualMachine", "host"))
                .put("default", "partition");
        field(where, "queue", "Queue, if not the team's usual one", "string");

        ObjectNode job = page(pages, "For a job");
        field(job, "hours", "Time limit in hours", "number");
        count(job, "pods", "Pods");
        field(job, "topology", "Where its pods go, as required=LABEL or preferred=LABEL", "string");

        ObjectNode endpoint = page(pages, "For an endpoint");
        field(endpoint, "servedModel", "Hugging Face id", "string");
        count(endpoint, "minReplicas", "Fewest replicas");
        count(endpoint, "maxReplicas", "Most replicas");
    }

    /** Returns the step's input. */
    private static ObjectNode step(ObjectNode spec, String id, String name, String action) {
        ObjectNode step = spec.withArrayProperty("steps").addObject();
        return step.put("id", id).put("name", name).put("action", action).putObject("input");
    }

    private static ObjectNode page(ArrayNode pages, String title, String... required) {
        ObjectNode page = pages.addObject().put("title", title);
        Stream.of(required).forEach(name -> page.withArrayProperty("required").add(name));
        return page.putObject("properties");
    }

    private static ObjectNode field(ObjectNode page, String name, String title, String type) {
        return page.putObject(name).put("title", title).put("type", type);
    }

    private static ObjectNode count(ObjectNode page, String name, String title) {
        return field(page, name, title, "integer").put("minimum", 1);
    }

    private static ObjectNode choice(ObjectNode page, String name, String title, List<?> values) {
        ObjectNode field = field(page, name, title, "string");
        values.forEach(it -> field.withArrayProperty("enum").add(it.toString()));
        return field;
    }
}
