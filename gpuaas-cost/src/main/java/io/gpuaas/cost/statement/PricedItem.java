package io.gpuaas.cost.statement;

import io.gpuaas.cost.rate.NodePool;
import io.gpuaas.cost.rate.Rate;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.value.Internal;
import java.util.Optional;

/** What some GPU time is charged as: its model, profile and pool, and the rate that applies. */
@Internal
public record PricedItem(Optional<CardModel> model, Optional<MigProfile> profile, Optional<NodePool> pool, Rate rate) {}
