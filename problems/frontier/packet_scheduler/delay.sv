// Fast: one cycle chooses and the next one does the accounts, since slots are at least two edges apart.
// Deadlines are compared as logarithms, all pairs of keys are compared at once, and each set of siblings
// chooses by itself. Gated clocks replace wide enables. The comparators cost area.
module packet_scheduler #(
  parameter int GROUPS = 2,
  parameter int QUEUES = 5
) (
  input  logic                       clk,
  input  logic                       rst,
  input  logic                       psel,
  input  logic                       penable,
  input  logic                       pwrite,
  input  logic [6:0]                 paddr,
  input  logic [31:0]                pwdata,
  output logic [31:0]                prdata,
  input  logic                       slot,
  input  logic [GROUPS*QUEUES-1:0]   head_valid,
  input  logic [8*GROUPS*QUEUES-1:0] head_length,
  input  logic [GROUPS*QUEUES-1:0]   pause,
  output logic                       grant_valid,
  output logic [3:0]                 grant_queue,
  output logic                       grant_committed
);
  localparam int N     = GROUPS * QUEUES;
  localparam int NODES = N + GROUPS;  // the queues, then the groups

  // Registers.
  wire [4*NODES-1:0] weights, bursts;
  wire [8*NODES-1:0] caps;
  wire [8*N-1:0]     rates;
  wire [6*N-1:0]     log_rates;
  wire [NODES-1:0]   high, moves, selected;
  wire               write = psel && penable && pwrite;
  wire [5:0]         log_rate;
  wire [16:0]        fields_d = rst ? 17'd1 : {pwdata[23:16], pwdata[11:8], pwdata[4:0]};
  wire [7:0]         rate_d   = rst ? 8'd0 : pwdata[31:24];

  scheduler_log_rate rate_log (.rate(rate_d), .log(log_rate));

  for (genvar n = 0; n < NODES; n++) begin : registers
    logic [16:0] fields_q;
    wire         node_clk;

    assign selected[n] = paddr[6:2] == 5'(n < N ? n : 16 + n - N);
    scheduler_gate gate (.clk, .enable(rst || (write && selected[n])), .gated(node_clk));
    always_ff @(posedge node_clk) fields_q <= fields_d;
    assign {caps[8*n +: 8], bursts[4*n +: 4], high[n], weights[4*n +: 4]} = fields_q;
    assign moves[n] = write && selected[n] && pwdata[4] != prdata[4];

    if (n < N) begin : queue
      logic [13:0] rate_q;
      always_ff @(posedge node_clk) rate_q <= {log_rate, rate_d};
      assign {log_rates[6*n +: 6], rates[8*n +: 8]} = rate_q;
    end
  end

  wire [16:0] read_fields;
  wire [17*NODES-1:0] all_fields;
  for (genvar n = 0; n < NODES; n++) begin : words
    assign all_fields[17*n +: 17] = registers[n].fields_q;
  end
  scheduler_select #(.N(NODES), .WIDTH(17)) read (.hot(selected), .words(all_fields), .word(read_fields));
  scheduler_select #(.N(N)) read_rate (.hot(selected[N-1:0]), .words(rates), .word(prdata[31:24]));
  assign prdata[23:0] = {read_fields[16:9], 4'd0, read_fields[8:5], 3'd0, read_fields[4:0]};

  // The grant. Levels and credits are charged for it one edge after its slot.
  logic [N-1:0]      granted_q;
  logic              started_q;
  wire  [N-1:0]      due, earliest, fairest, winner;
  wire  [GROUPS-1:0] group_granted, group_winner, group_ready, group_choice;
  wire  [N-1:0]      queue_choice;
  wire  [NODES-1:0]  capped;
  wire  [7:0]        length, granted_rate;
  wire  [N-1:0]      waiting     = head_valid & ~pause;
  wire  [N-1:0]      queue_ready = waiting & ~capped[N-1:0];
  wire               excess      = slot && due == '0 && |group_ready;

  assign winner      = earliest | (excess ? fairest : '0);
  assign grant_valid = |granted_q;

  for (genvar g = 0; g < GROUPS; g++) begin : groups
    assign group_granted[g] = |granted_q[QUEUES*g +: QUEUES];
    assign group_winner[g]  = |winner[QUEUES*g +: QUEUES];
    assign group_ready[g]   = !capped[N+g] && |queue_ready[QUEUES*g +: QUEUES];
    assign fairest[QUEUES*g +: QUEUES] = group_choice[g] ? queue_choice[QUEUES*g +: QUEUES] : '0;
  end

  wire [4*N-1:0] numbers;
  for (genvar q = 0; q < N; q++) begin : numbering
    assign numbers[4*q +: 4] = 4'(q);
  end
  scheduler_select #(.N(N), .WIDTH(4)) encode (.hot(granted_q), .words(numbers), .word(grant_queue));
  scheduler_select #(.N(N)) rate_of (.hot(granted_q), .words(rates), .word(granted_rate));
  scheduler_select #(.N(N)) length_of (.hot(granted_q), .words(head_length), .word(length));

  always_ff @(posedge clk) begin
    granted_q       <= slot && !rst ? winner : '0;
    grant_committed <= |due;
    started_q       <= (started_q || slot) && !rst;
  end

  scheduler_levels #(.N(N)) queue_levels (
    .clk, .rst, .caps(caps[0 +: 8*N]), .bursts(bursts[0 +: 4*N]), .winner,
    .granted(granted_q), .length, .capped(capped[0 +: N])
  );
  scheduler_levels #(.N(GROUPS)) group_levels (
    .clk, .rst, .caps(caps[8*N +: 8*GROUPS]), .bursts(bursts[4*N +: 4*GROUPS]), .winner(group_winner),
    .granted(group_granted), .length, .capped(capped[N +: GROUPS])
  );

  // Committed packets. A credit is what a fluid at RATE has sent, less what the queue has.
  // A packet is due once the credit is 0, and its deadline is when the credit will reach its length.
  wire [7*N-1:0] deadlines;
  wire [12:0]    net      = 13'(granted_rate) - {2'd0, length, 3'd0};
  wire           new_rate = write && pwdata[31:24] != prdata[31:24];

  for (genvar q = 0; q < N; q++) begin : guarantees
    logic [12:0] credit_q;  // signed, in eighths of a byte

    wire [7:0]  rate     = rates[8*q +: 8];
    wire        booked   = |rate[7:3];
    wire        forfeits = !(waiting[q] && (started_q || slot)) || (new_rate && selected[q]);
    wire [12:0] step     = granted_q[q] && grant_committed ? net : 13'(rate);

    wire [12:0] earned = credit_q + step;
    always_ff @(posedge clk) credit_q <= rst ? 13'd0 : forfeits && !credit_q[12] ? step : earned;

    // Bytes of credit to come until 8 cycles after the deadline, so that late packets keep their order.
    // No packet starts that late, so this is never negative.
    assign due[q] = waiting[q] && !credit_q[12] && booked;
    wire [8:0] left = 9'(head_length[8*q +: 8]) + 9'(rate) - credit_q[11:3];
    wire [5:0] log_left;
    scheduler_log_bytes bytes_log (.bytes(left), .log(log_left));
    assign deadlines[7*q +: 7] = 7'(log_left) + 7'(log_rates[6*q +: 6]);
  end

  scheduler_least #(.N(N), .WIDTH(7)) by_deadline (.valid(due), .keys(deadlines), .hot(earliest), .key());

  // Excess packets. One level of the hierarchy has two siblings in a set, and the other has more.
  logic [7:0] length_q;
  wire  [7:0] excess_length;
  wire        stage_clk;

  scheduler_select #(.N(N)) fairest_length (.hot(fairest), .words(head_length), .word(excess_length));
  scheduler_gate stage_gate (.clk, .enable(excess || rst), .gated(stage_clk));
  always_ff @(posedge stage_clk) length_q <= excess_length;

  if (GROUPS == 2) begin : two_groups
    scheduler_pairs #(.SETS(1)) among_groups (
      .clk, .rst, .excess, .set(1'b1), .ready(group_ready), .high(high[N +: GROUPS]),
      .weights(weights[4*N +: 4*GROUPS]), .choice(group_choice), .length(length_q)
    );
    scheduler_siblings #(.SETS(GROUPS), .N(QUEUES)) among_queues (
      .clk, .rst, .slot, .excess, .set(group_choice), .ready(queue_ready), .high(high[0 +: N]),
      .moves(moves[0 +: N]), .weights(weights[0 +: 4*N]), .choice(queue_choice), .stage_clk, .length(length_q)
    );
  end else begin : two_queues
    scheduler_siblings #(.SETS(1), .N(GROUPS)) among_groups (
      .clk, .rst, .slot, .excess, .set(1'b1), .ready(group_ready), .high(high[N +: GROUPS]),
      .moves(moves[N +: GROUPS]), .weights(weights[4*N +: 4*GROUPS]), .choice(group_choice),
      .stage_clk, .length(length_q)
    );
    scheduler_pairs #(.SETS(GROUPS)) among_queues (
      .clk, .rst, .excess, .set(group_choice), .ready(queue_ready), .high(high[0 +: N]),
      .weights(weights[0 +: 4*N]), .choice(queue_choice), .length(length_q)
    );
  end
endmodule

// The caps' leaky buckets. A packet is added one edge late, so a level is exact again by the next slot.
// A reset clears the levels through CAP = 0.
module scheduler_levels #(
  parameter int N = 2
) (
  input  logic           clk,
  input  logic           rst,
  input  logic [8*N-1:0] caps,
  input  logic [4*N-1:0] bursts,
  input  logic [N-1:0]   winner,
  input  logic [N-1:0]   granted,
  input  logic [7:0]     length,
  output logic [N-1:0]   capped
);
  wire [N-1:0] has_cap;
  logic [N-1:0] had_cap_q;
  always_ff @(posedge clk) had_cap_q <= has_cap;

  for (genvar n = 0; n < N; n++) begin : nodes
    logic [12:0] level_q;

    wire [10:0] sum    = 11'(level_q[12:3]) + 11'(length);
    wire [12:0] filled = !(granted[n] && had_cap_q[n]) ? level_q : sum[10] ? '1 : {sum[9:0], level_q[2:0]};
    wire [13:0] less   = 14'(filled) - 14'(caps[8*n +: 8]);

    always_ff @(posedge clk) level_q <= has_cap[n] && !less[13] ? less[12:0] : 13'd0;

    assign has_cap[n] = |caps[8*n +: 8];
    assign capped[n]  = {level_q[12:8], |level_q[7:0]} > {1'b0, bursts[4*n +: 4], 1'b0};
  end
endmodule

// Sets of two siblings. Each set keeps its first node's lead over its share, and serves the node behind.
module scheduler_pairs #(
  parameter int SETS = 1
) (
  input  logic              clk,
  input  logic              rst,
  input  logic              excess,
  input  logic [SETS-1:0]   set,
  input  logic [2*SETS-1:0] ready,
  input  logic [2*SETS-1:0] high,
  input  logic [8*SETS-1:0] weights,
  output logic [2*SETS-1:0] choice,
  input  logic [7:0]        length
);
  localparam int WIDTH = 14;

  wire  [WIDTH*SETS-1:0] leads;
  wire  [WIDTH-1:0]      lead;
  wire  [SETS-1:0]       contested, second, behind;
  wire  [7:0]            both;
  logic [SETS-1:0]       served_q;

  scheduler_select #(.N(SETS)) weights_of (.hot(set), .words(weights), .word(both));
  scheduler_select #(.N(SETS), .WIDTH(WIDTH)) lead_of (
    .hot(served_q | SETS'(SETS == 1)), .words(leads), .word(lead)
  );
  always_ff @(posedge clk) served_q <= excess && !rst ? set & contested : '0;

  // The winner gains its length times the other's part of the two weights.
  wire [3:0] other = |(set & behind) ? both[7:4] : both[3:0];
  wire [4:0] total = 5'(both[3:0]) + 5'(both[7:4]);
  wire [12*32-1:0] inverses;
  for (genvar w = 0; w < 32; w++) begin : inverse_table
    assign inverses[12*w +: 12] = 12'(4096 / (w < 2 ? w + 2 : w));
  end

  wire [11:0] inverse;
  wire        stage_clk;
  scheduler_select #(.N(32), .WIDTH(12)) inverse_of (.hot(32'd1 << total), .words(inverses), .word(inverse));
  scheduler_gate stage_gate (.clk, .enable(excess && |(set & contested)), .gated(stage_clk));

  logic [11:0] part_q;
  always_ff @(posedge stage_clk) part_q <= inverse * 12'(other);

  wire [19:0]      product = 20'(part_q) * 20'(length);
  wire [WIDTH-1:0] gain    = {1'b0, product[19:7]};
  wire             ahead   = !lead[WIDTH-1];
  wire [WIDTH-1:0] lead_d  = rst ? '0 : lead + (gain ^ {WIDTH{ahead}}) + WIDTH'(ahead);

  for (genvar s = 0; s < SETS; s++) begin : sets
    logic [WIDTH-1:0] lead_q;  // signed
    wire              lead_clk;
    wire              same = high[2*s] == high[2*s+1];

    scheduler_gate gate (.clk, .enable(rst || served_q[s]), .gated(lead_clk));
    always_ff @(posedge lead_clk) lead_q <= lead_d;

    assign leads[WIDTH*s +: WIDTH] = lead_q;
    assign behind[s]    = lead_q[WIDTH-1];
    assign contested[s] = ready[2*s] && ready[2*s+1] && same;
    assign second[s]    = ready[2*s+1] && (!ready[2*s] || (same ? !behind[s] : high[2*s+1]));
    assign choice[2*s +: 2] = {second[s], !second[s]};
  end
endmodule

// Worst-case fair queueing for sets of N siblings, on one datapath. Virtual time counts 195 for a byte at
// weight 1. An early node's key is the virtual time until it is eligible, and any other's is the time until
// its finish, which is 256 / peak later. So the least key wins, with the early nodes last.
module scheduler_siblings #(
  parameter int SETS = 1,
  parameter int N    = 5
) (
  input  logic                clk,
  input  logic                rst,
  input  logic                slot,
  input  logic                excess,
  input  logic [SETS-1:0]     set,
  input  logic [SETS*N-1:0]   ready,
  input  logic [SETS*N-1:0]   high,
  input  logic [SETS*N-1:0]   moves,
  input  logic [4*SETS*N-1:0] weights,
  output logic [SETS*N-1:0]   choice,
  input  logic                stage_clk,
  input  logic [7:0]          length
);
  // 780 / weight, rounded up.
  function automatic logic [9:0] cost_of(input logic [3:0] x);
    case (x)
      4'd2: cost_of = 10'd390;
      4'd3: cost_of = 10'd260;
      4'd4: cost_of = 10'd195;
      4'd5: cost_of = 10'd156;
      4'd6: cost_of = 10'd130;
      4'd7: cost_of = 10'd112;
      4'd8: cost_of = 10'd98;
      4'd9: cost_of = 10'd87;
      4'd10: cost_of = 10'd78;
      4'd11: cost_of = 10'd71;
      4'd12: cost_of = 10'd65;
      4'd13: cost_of = 10'd60;
      4'd14: cost_of = 10'd56;
      4'd15: cost_of = 10'd52;
      default: cost_of = 10'd780;
    endcase
  endfunction

  wire [17*SETS*N-1:0] all_keys;
  wire [5*SETS*N-1:0]  all_longest;
  wire [4*SETS*N-1:0]  all_peaks;
  wire [SETS*N-1:0]    all_rivals;
  wire [17*N-1:0]      keys, keys_d;
  wire [5*N-1:0]       longest;
  wire [4*N-1:0]       peaks;

  // At the slot each set chooses, and the stage takes what the accounts need from the one that is served.
  localparam int STAGE = 10 * N + 27;

  wire  [STAGE*SETS-1:0] offers;
  wire  [STAGE-1:0]      offer;
  logic [SETS-1:0]       set_q;
  logic                  busy_q;
  logic [4*N-1:0]        lane_weights, peaks_q;
  logic [N-1:0]          rivals, chosen;
  logic [15:0]           jump;
  logic [9:0]            cost;
  logic [14:0]           pace_q;
  wire  [14:0]           pace;
  wire  [SETS-1:0]       served = busy_q ? set_q : '0;

  scheduler_mux #(.N(SETS), .WIDTH(STAGE)) offer_of (.hot(set), .words(offers), .word(offer));
  scheduler_pace pace_of (.load(offer[6:0]), .pace);

  always_ff @(posedge clk) busy_q <= excess && !rst;
  always_ff @(posedge stage_clk) begin
    {lane_weights, peaks_q, rivals, chosen, jump} <= offer[STAGE-1:11];
    set_q  <= set;
    cost   <= cost_of(offer[10:7]);
    pace_q <= pace;
  end

  scheduler_mux #(.N(SETS), .WIDTH(17*N)) keys_of (.hot(set_q), .words(all_keys), .word(keys));
  scheduler_mux #(.N(SETS), .WIDTH(5*N)) longest_of (.hot(set_q), .words(all_longest), .word(longest));

  wire [22:0] product = 23'(pace_q) * 23'(length);
  wire [15:0] advance = product[22:7];
  assign peaks = peaks_q;

  wire [4:0]  record;
  wire [17:0] charge = 18'(cost) * 18'(length) + 18'd3;
  wire [17:0] lapse  = -18'(advance);
  wire [17:0] net    = 18'(charge[17:2]) - 18'(advance);
  wire        longer = length[7:3] > record;
  wire [4:0]  longest_d = rst ? 5'd0 : length[7:3];

  scheduler_select #(.N(N), .WIDTH(5)) record_of (.hot(chosen), .words(longest), .word(record));

  for (genvar i = 0; i < N; i++) begin : lanes
    // A higher weight shortens a lead to what pays for one packet, and a higher peak shortens a finish.
    wire        early   = keys[17*i+16];
    wire [9:0]  own     = cost_of(lane_weights[4*i +: 4]);
    wire [9:0]  span    = cost_of(peaks[4*i +: 4]);
    wire [14:0] repaid  = 15'(own) * 15'(longest[5*i +: 5]) + 15'(own);
    wire [15:0] ceiling = early ? {repaid, 1'b0} : {span, 6'd0};
    wire [15:0] jumped  = keys[17*i +: 16] - jump;
    wire [15:0] kept    = jumped[15:1] < ceiling[15:1] ? jumped : ceiling;

    // The key after this packet, and the same key as it reads if the node crosses its eligible time.
    wire [17:0] step    = chosen[i] ? net : lapse;
    wire [17:0] key     = 18'(kept) + step;
    wire [17:0] offset  = early ? {2'd0, span, 6'd0} : -{2'd0, span, 6'd0};
    wire [17:0] whole   = 18'(kept) + offset + step;
    wire [11:0] crossed = whole[17:6];
    wire        crosses = early ? key[17] : !crossed[11];

    assign keys_d[17*i+16]    = early ^ crosses;
    assign keys_d[17*i +: 16] = rst || (!early && key[17]) ? 16'd0
                              : {crosses ? crossed[9:0] : key[15:6], key[5:0]};
  end

  for (genvar s = 0; s < SETS; s++) begin : sets
    wire [N-1:0] members  = ready[N*s +: N];
    wire         any_high = |(members & high[N*s +: N]);
    wire         any_low  = |(members & ~high[N*s +: N]);

    assign all_rivals[N*s +: N] = any_high ? members & high[N*s +: N] : members;

    // The highest weights of each class. They count only until it has no ready member.
    logic [4*N-1:0] peaks_high_q, peaks_low_q;
    logic           busy_high_q, busy_low_q;
    wire            high_clk, low_clk;
    wire            wins = excess && set[s];

    scheduler_gate high_gate (.clk, .enable(wins && any_high), .gated(high_clk));
    scheduler_gate low_gate (.clk, .enable(wins && !any_high), .gated(low_clk));
    always_ff @(posedge clk) begin
      busy_high_q <= !rst && (slot ? any_high && (wins || busy_high_q) : busy_high_q);
      busy_low_q  <= !rst && (slot ? any_low && ((wins && !any_high) || busy_low_q) : busy_low_q);
    end

    wire [4*N-1:0] own_weights = weights[4*N*s +: 4*N];
    wire [4*N-1:0] old_high    = busy_high_q ? peaks_high_q : '0;
    wire [4*N-1:0] old_low     = busy_low_q ? peaks_low_q : '0;
    wire [4*N-1:0] new_high, new_low;
    wire [6:0]     load_high, load_low;
    wire [N-1:0]   pick;
    wire [16:0]    least;
    wire [3:0]     weight;

    scheduler_load #(.N(N)) high_load (
      .rivals(members & high[N*s +: N]), .weights(own_weights), .old_peaks(old_high),
      .peaks(new_high), .load(load_high)
    );
    scheduler_load #(.N(N)) low_load (
      .rivals(members & ~high[N*s +: N]), .weights(own_weights), .old_peaks(old_low),
      .peaks(new_low), .load(load_low)
    );
    scheduler_least #(.N(N), .WIDTH(17)) by_key (
      .valid(all_rivals[N*s +: N]), .keys(all_keys[17*N*s +: 17*N]), .hot(pick), .key(least)
    );
    scheduler_select #(.N(N), .WIDTH(4)) weight_of (.hot(pick), .words(own_weights), .word(weight));
    always_ff @(posedge high_clk) peaks_high_q <= new_high;
    always_ff @(posedge low_clk) peaks_low_q <= new_low;

    assign all_peaks[4*N*s +: 4*N]  = any_high ? new_high : new_low;
    assign offers[STAGE*s +: STAGE] = {
      own_weights, all_peaks[4*N*s +: 4*N], all_rivals[N*s +: N], pick,
      least[16] ? least[15:0] : 16'd0, weight, any_high ? load_high : load_low
    };
    assign choice[N*s +: N] = pick;

    for (genvar i = 0; i < N; i++) begin : nodes
      localparam int NODE = N * s + i;

      logic [12:0] key_q;
      logic [2:0]  top_q;
      logic        early_q;
      logic [4:0]  longest_q;  // the longest packet served, in whole 8 bytes
      wire         key_clk, longest_clk;
      wire         update = served[s] && rivals[i];

      // A node enters a class with the greatest lead, which the ceiling then shortens.
      logic moved_q;  // at the slot, so the accounts come first
      wire  enters = rst || (moves[NODE] && !slot) || moved_q;

      scheduler_gate key_gate (.clk, .enable(rst || update), .gated(key_clk));
      scheduler_gate longest_gate (
        .clk, .enable(rst || (served[s] && chosen[i] && longer)), .gated(longest_clk)
      );
      always_ff @(posedge key_clk) key_q <= keys_d[17*i +: 13];
      always_ff @(posedge longest_clk) longest_q <= longest_d;
      always_ff @(posedge clk) begin
        moved_q <= moves[NODE] && slot && !rst;
        if (enters) top_q <= 3'b111;
        else if (update) top_q <= keys_d[17*i+13 +: 3];
        if (enters || (slot && !ready[NODE])) early_q <= 1'b1;
        else if (update) early_q <= keys_d[17*i+16];
      end

      assign all_keys[17*NODE +: 17]  = {early_q, top_q, key_q};
      assign all_longest[5*NODE +: 5] = longest_q;
    end
  end
endmodule

// Raises the peaks of the rivals to their weights, and adds up all the peaks.
module scheduler_load #(
  parameter int N = 5
) (
  input  logic [N-1:0]   rivals,
  input  logic [4*N-1:0] weights,
  input  logic [4*N-1:0] old_peaks,
  output wire  [4*N-1:0] peaks,
  output wire  [6:0]     load
);
  for (genvar i = 0; i < N; i++) begin : nodes
    wire [3:0] weight = weights[4*i +: 4];
    wire [3:0] peak   = rivals[i] && weight > old_peaks[4*i +: 4] ? weight : old_peaks[4*i +: 4];
    wire [6:0] total;
    assign peaks[4*i +: 4] = peak;
    if (i == 0) begin : first
      assign total = 7'(peak);
    end else begin : later
      assign total = nodes[i-1].total + 7'(peak);
    end
  end

  assign load = nodes[N-1].total;
endmodule

// 128 * 195 / load, rounded down to 9 significant bits. No load is above 75.
module scheduler_pace (
  input  logic [6:0]  load,
  output logic [14:0] pace
);
  wire [16*128-1:0] paces;
  for (genvar n = 0; n < 128; n++) begin : entries
    localparam int ALIAS = n == 0 ? 1 : n < 64 ? n : 64 + n % 16;
    localparam int EXACT = 24960 / (ALIAS > 75 ? ALIAS - 4 : ALIAS);
    localparam int DROP  = $clog2(EXACT + 1) - 9;
    assign paces[16*n +: 16] = 16'(EXACT >> DROP << DROP);
  end

  assign pace = paces[{load, 4'd0} +: 15];
endmodule

// About 8 * log2(bytes / 2): the place of the leading one, and the three bits after it.
module scheduler_log_bytes (
  input  logic [8:0] bytes,
  output logic [5:0] log
);
  wire [7:0]     leading;
  wire [6*8-1:0] options;
  wire [10:0]    padded = {bytes, 2'd0};
  for (genvar b = 0; b < 8; b++) begin : places
    assign leading[b]        = bytes >> (b + 1) == 9'd1;
    assign options[6*b +: 6] = {3'(b), padded[b +: 3]};
  end
  scheduler_select #(.N(8), .WIDTH(6)) normalise (.hot(leading), .words(options), .word(log));
endmodule

// About 63 - 8 * log2(rate), for a rate of at least 8.
module scheduler_log_rate (
  input  logic [7:0] rate,
  output logic [5:0] log
);
  assign log = rate[7] ? {3'd0, ~rate[6:4]}
             : rate[6] ? {3'd1, ~rate[5:3]}
             : rate[5] ? {3'd2, ~rate[4:2]}
             : rate[4] ? {3'd3, ~rate[3:1]}
             : {3'd4, ~rate[2:0]};
endmodule

// The least of the valid keys, and a one-hot mark of it.
module scheduler_least #(
  parameter int N     = 5,
  parameter int WIDTH = 9
) (
  input  logic [N-1:0]       valid,
  input  logic [WIDTH*N-1:0] keys,
  output wire  [N-1:0]       hot,
  output wire  [WIDTH-1:0]   key
);
  wire [N*N-1:0] beats;
  for (genvar i = 0; i < N; i++) begin : rows
    assign beats[N*i+i] = valid[i];
    for (genvar j = i + 1; j < N; j++) begin : columns
      wire less = keys[WIDTH*j +: WIDTH] < keys[WIDTH*i +: WIDTH];
      assign beats[N*i+j] = !valid[j] || !less;
      assign beats[N*j+i] = !valid[i] || less;
    end
    assign hot[i] = &beats[N*i +: N];
  end

  scheduler_select #(.N(N), .WIDTH(WIDTH)) key_of (.hot, .words(keys), .word(key));
endmodule

// The OR of the marked words.
module scheduler_select #(
  parameter int N     = 2,
  parameter int WIDTH = 8
) (
  input  logic [N-1:0]       hot,
  input  logic [WIDTH*N-1:0] words,
  output logic [WIDTH-1:0]   word
);
  function automatic logic [WIDTH-1:0] merge(input logic [N-1:0] marks, input logic [WIDTH*N-1:0] all);
    merge = '0;
    for (int n = 0; n < N; n++) merge = merge | (all[WIDTH*n +: WIDTH] & {WIDTH{marks[n]}});
  endfunction

  assign word = merge(hot, words);
endmodule

// One of one or two words.
module scheduler_mux #(
  parameter int N     = 2,
  parameter int WIDTH = 8
) (
  input  logic [N-1:0]       hot,
  input  logic [WIDTH*N-1:0] words,
  output logic [WIDTH-1:0]   word
);
  assign word = hot[0] ? words[0 +: WIDTH] : words[WIDTH*(N-1) +: WIDTH];
endmodule

module scheduler_gate (
  input  logic clk,
  input  logic enable,
  output logic gated
);
  logic enable_l;
  always_latch if (!clk) enable_l = enable;
  assign gated = clk & enable_l;
endmodule
