package io.gpuaas.cost.html;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.model.finding.SafeText;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** An element of HTML or SVG. Text reaches the page only through an XML writer, so none of it can become markup. */
public final class Tag {
    private static final Set<String> ON_OWN_LINE =
            Set.of("head", "body", "section", "div", "p", "tr", "li", "h2", "h3");

    private final String name;
    private final Map<String, String> attributes = new LinkedHashMap<>();
    private final List<Object> children = new ArrayList<>();

    private Tag(String name) {
        this.name = name;
    }

    /** The selector is an element name with optional classes, such as {@code td.figure}. */
    public static Tag of(String selector, Object... children) {
        int dot = selector.indexOf('.');
        return (dot < 0
                        ? new Tag(selector)
                        : new Tag(selector.substring(0, dot))
                                .with("class", selector.substring(dot + 1).replace('.', ' ')))
                .add(children);
    }

    public Tag with(String attribute, Object value) {
        attributes.put(attribute, value.toString());
        return this;
    }

    /** Takes tags, text, and lists or optionals of them. */
    public Tag add(Object... more) {
        for (Object child : more) {
            if (child instanceof List<?> list) {
                list.forEach(this::add);
            } else if (child instanceof Optional<?> optional) {
                optional.ifPresent(this::add);
            } else {
                children.add(child);
            }
        }
        return this;
    }

    String toDocument() {
        StringWriter text = new StringWriter();
        try {
            XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text);
            xml.writeDTD("<!DOCTYPE html>\n");
            write(xml);
            xml.close();
        } catch (XMLStreamException e) {
            throw new IllegalStateException(e);
        }
        // Replaces unpaired surrogates, as at the end of a truncated label, which could not be saved as UTF-8.
        return new String((text + "\n").getBytes(UTF_8), UTF_8);
    }

    private void write(XMLStreamWriter xml) throws XMLStreamException {
        boolean isVoid = name.equals("meta");
        if (isVoid) {
            xml.writeEmptyElement(name);
        } else {
            xml.writeStartElement(name);
        }
        for (Map.Entry<String, String> attribute : attributes.entrySet()) {
            xml.writeAttribute(attribute.getKey(), SafeText.printable(attribute.getValue()));
        }
        for (Object child : children) {
            if (child instanceof Tag tag) {
                tag.write(xml);
            } else {
                xml.writeCharacters(name.equals("style") ? child.toString() : SafeText.printable(child.toString()));
            }
        }
        if (!isVoid) {
            xml.writeEndElement();
        }
        if (ON_OWN_LINE.contains(name)) {
            xml.writeCharacters("\n");
        }
    }
}
