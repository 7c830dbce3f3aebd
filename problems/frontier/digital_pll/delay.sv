// A bang-bang loop whose steps depend on the run of equal decisions, as in area.sv, arranged for a short period.
// The loop's latency can't grow, so each decision has two cycles: one to reach the accumulators, and one from there
// to the outputs. The run and the gear are thermometer codes, which make the steps with no adder or decoder, and
// the converter's code is the sum of three entries from tables that are worked out in advance.
// The price is the tables' flip-flops, and prefix adders everywhere.
module digital_pll (
  input  logic        clk,
  input  logic        rst,
  input  logic        psel,
  input  logic        penable,
  input  logic        pwrite,
  input  logic [2:0]  paddr,
  input  logic [31:0] pwdata,
  output logic [31:0] prdata,
  output logic        irq,
  output logic        locked,
  output logic        osc_enable,
  output logic [5:0]  coarse,
  output logic [9:0]  fine,
  output logic [5:0]  divide,
  output logic [9:0]  dtc,
  input  logic        lead
);
  // A Kogge-Stone adder. Unused bits are trimmed away.
  function automatic logic [19:0] add(input logic [19:0] a, input logic [19:0] b, input logic carry);
    logic [19:0] carries, passes;
    carries = {a[18:0] & b[18:0], carry};
    passes  = (a | b) << 1;
    for (int span = 1; span < 20; span *= 2) begin
      carries = carries | passes & carries << span;
      passes  = passes & passes << span;
    end
    add = a ^ b ^ carries;
  endfunction

  // Put the latest operand last.
  function automatic logic [19:0] add3(input logic [19:0] a, input logic [19:0] b, input logic [19:0] c,
                                       input logic carry);
    add3 = add(a ^ b ^ c, (a & b | (a | b) & c) << 1 | 20'(carry), 1'b0);
  endfunction

  // ---------------------------------------------------------------- Registers

  logic [5:0]  write_q;  // the access cycle of a write, for each register
  logic        enable_q, spread_q, manual_q, interrupt_q;
  logic [21:0] frequency_q;
  logic [5:0]  spread_step_q;
  logic [6:0]  spread_half_q;
  logic [5:0]  manual_coarse_q;
  logic [9:0]  manual_fine_q, manual_dtc_q;
  logic        acquired_q, was_locked_q, hop_q;
  logic [7:0]  unlocked_q;

  always_ff @(posedge clk) begin
    write_q      <= psel && !penable && pwrite && !rst ? 6'd1 << paddr : '0;
    hop_q        <= write_q[1];
    was_locked_q <= locked;
    acquired_q   <= locked && !was_locked_q || acquired_q && !(write_q[4] && pwdata[1]);
    unlocked_q   <= write_q[5] ? '0 : 8'(add(unlocked_q, '0, enable_q && !locked));
    if (write_q[0]) {interrupt_q, manual_q, spread_q, enable_q} <= pwdata[3:0];
    if (write_q[1]) frequency_q <= pwdata[21:0];
    if (write_q[2]) {spread_half_q, spread_step_q} <= {pwdata[14:8], pwdata[5:0]};
    if (write_q[3]) {manual_dtc_q, manual_coarse_q, manual_fine_q} <= {pwdata[31:16], pwdata[9:0]};
    if (rst) begin
      {interrupt_q, manual_q, spread_q, enable_q}    <= '0;
      {frequency_q, spread_half_q, spread_step_q}    <= '0;
      {manual_dtc_q, manual_coarse_q, manual_fine_q} <= '0;
      {acquired_q, unlocked_q}                       <= '0;
    end
  end

  assign prdata = {32{paddr == 3'd0}} & {28'd0, interrupt_q, manual_q, spread_q, enable_q}
                | {32{paddr == 3'd1}} & {10'd0, frequency_q}
                | {32{paddr == 3'd2}} & {17'd0, spread_half_q, 2'd0, spread_step_q}
                | {32{paddr == 3'd3}} & {manual_dtc_q, manual_coarse_q, 6'd0, manual_fine_q}
                | {32{paddr == 3'd4}} & {30'd0, acquired_q, locked}
                | {32{paddr == 3'd5}} & {24'd0, unlocked_q};

  assign irq        = acquired_q && interrupt_q;
  assign osc_enable = enable_q || manual_q;

  // ---------------------------------------------------------------- Runs, timer and spreading

  logic        blank_q;  // the decision is about the old frequency
  logic        searching_q, tracking_q, brisk_q;
  logic        last_lead_q;
  logic [15:1] over_q;   // bit n: the run so far is longer than n
  logic [6:0]  timer_q;  // counts from 1
  logic [12:0] depth_q;
  logic        rising_q;
  logic [6:0]  slope_q;  // in 1/64 of a fine code for each edge
  logic        learn_q, steeper_q;

  wire restart      = hop_q || !enable_q;
  wire reversal     = lead != last_lead_q;
  wire long_run     = over_q[12];
  wire calmed       = timer_q[4];
  wire turn         = (timer_q & spread_half_q) == spread_half_q;
  wire spread_start = write_q[0] && pwdata[1] && !spread_q;
  wire timer_clear  = spread_q ? turn : spread_start || !tracking_q || !brisk_q || long_run;
  wire slope_limit  = steeper_q ? slope_q[6] : slope_q[6:2] == '0;

  wire [15:1] over_d  = blank_q ? 15'((1 << 4) - 1) : reversal ? '0 : {over_q[14:1], 1'b1};
  wire        brisk_d = spread_q || !tracking_q || long_run || brisk_q && !calmed;

  always_ff @(posedge clk) begin
    blank_q     <= restart || rst;
    last_lead_q <= lead;
    over_q      <= over_d;
    timer_q     <= timer_clear ? 7'd1 : 7'(add(timer_q, '0, 1'b1));
    depth_q     <= spread_q ? 13'(add(depth_q, 13'(spread_step_q) ^ {13{rising_q}}, rising_q)) : '0;
    rising_q    <= spread_q && rising_q != turn;
    brisk_q     <= brisk_d;
    locked      <= !restart && !rst && tracking_q && (locked || calmed);
    learn_q     <= !reversal && over_q[2] && timer_q[1:0] == '0;
    steeper_q   <= lead != rising_q;
    if (!spread_q) slope_q <= 7'(spread_step_q);
    else if (learn_q && !slope_limit) slope_q <= 7'(add(slope_q, {7{!steeper_q}}, steeper_q));
  end

  // ---------------------------------------------------------------- Gear and steps

  // Bit n: the gear is above n. In a search, the steps are about 2^(gear / 4) fine codes.
  logic [34:0] gear_q;

  // The gear after a change, unless that would take it over the top.
  function automatic logic [34:0] shifted(input logic [34:0] gear, input int change);
    if (change <= 0) shifted = gear >> -change;
    else shifted = gear[35 - change] ? gear : ~(~gear << change);
  endfunction

  // A step of 2^n is n ones and a carry, and their complement is minus as much. Here n is gear / 4 + extra.
  function automatic logic [12:0] ones(input logic [34:0] gear, input int extra);
    for (int i = 0; i < 13; i++) ones[i] = i < extra ? 1'b1 : i - extra < 8 ? gear[(4 * (i - extra) + 3) % 35] : 1'b0;
  endfunction

  typedef struct packed {
    logic        exhausted;
    logic [34:0] gear;
    logic [12:0] phase, tune;
  } search_t;

  // The gear's change is in quarters of an octave, and the two steps are in octaves from the gear.
  function automatic logic [61:0] rule(input logic [34:0] gear, input int change, input int phase, input int tune);
    rule = {change < 0 && !gear[change < 0 ? -change - 1 : 0], shifted(gear, change),
            ones(gear, phase + 1), ones(gear, tune + 6)};
  endfunction

  function automatic logic [61:0] lookup(input logic ended, input logic [15:1] over, input logic [34:0] gear);
    if (ended && !over[6])               lookup = rule(gear, -3, 2, 0);
    else if (ended)                      lookup = rule(gear, -6, 1, -1);
    else if (!over[1])                   lookup = rule(gear, -1, 1, -3);
    else if (!over[2])                   lookup = rule(gear, 2, 0, -7);
    else if (!over[4])                   lookup = rule(gear, -2, 0, -4);
    else if (!over[9])                   lookup = rule(gear, 1, 0, -3);
    else if (!over[10])                  lookup = rule(gear, 0, 0, -3);
    else                                 lookup = rule(gear, 1, 0, -3);
  endfunction

  // In tracking: the proportional step in quarters of a fine code, and the integral step in 1/32.
  function automatic logic [11:0] track(input logic ended, input logic brisk, input logic [15:1] over);
    if (ended && !over[6])               track = brisk ? {6'd24, 6'd2} : {6'd12, 6'd4};
    else if (ended)                      track = brisk ? {6'd48, 6'd2} : {6'd24, 6'd8};
    else if (!over[4])                   track = brisk ? {6'd4, 6'd4} : {6'd2, 6'd1};
    else if (!over[5])                   track = brisk ? {6'd5, 6'd8} : {6'd2, 6'd0};
    else if (!over[6])                   track = brisk ? {6'd20, 6'd1} : {6'd8, 6'd4};
    else if (!over[11])                  track = brisk ? {6'd12, 6'd4} : {6'd6, 6'd1};
    else                                 track = brisk ? {6'd24, 6'd8} : {6'd20, 6'd16};
  endfunction

  search_t now, if_ended, if_extended;

  wire [34:0] gear_d     = blank_q ? 35'((36'd1 << 34) - 1) : tracking_q ? 35'((1 << 18) - 1) : now.gear;
  wire        lost       = !locked && !reversal && over_q[15];
  wire        tracking_d = !restart && !rst && (tracking_q ? !lost : searching_q && now.exhausted);

  assign now         = reversal ? lookup(1'b1, over_q, gear_q) : lookup(1'b0, over_q, gear_q);
  assign if_ended    = lookup(1'b1, over_d, gear_d);
  assign if_extended = lookup(1'b0, over_d, gear_d);

  // The sizes of the next steps, for a decision of 0 and of 1.
  logic [10:0] phase0_q, phase1_q;
  logic [12:0] tune0_q, tune1_q;
  logic [5:0]  nudge0_q, nudge1_q, trim0_q, trim1_q;

  wire [35:0] ended    = {if_ended.phase[10:0], if_ended.tune, track(1'b1, brisk_d, over_d)};
  wire [35:0] extended = {if_extended.phase[10:0], if_extended.tune, track(1'b0, brisk_d, over_d)};

  always_ff @(posedge clk) begin
    gear_q      <= gear_d;
    tracking_q  <= tracking_d;
    searching_q <= !restart && !rst && !tracking_d;
    {phase0_q, tune0_q, nudge0_q, trim0_q} <= lead ? ended : extended;
    {phase1_q, tune1_q, nudge1_q, trim1_q} <= lead ? extended : ended;
  end

  // ---------------------------------------------------------------- Oscillator

  logic [14:0] tune_q;     // the fine code, with five fractional bits
  logic [6:0]  kick_q;     // the proportional step, signed
  logic [1:0]  residue_q;  // shapes the rounding error
  logic [4:0]  band_q;     // the coarse code less its nominal value, which survives a hop
  logic [5:0]  nominal_q;
  logic        sloping_q;  // in a spread, every other edge applies the slope instead of the integral step

  wire        trimming  = tracking_q && !sloping_q;
  wire [14:0] upward    = {15{searching_q}} & 15'(tune0_q) | {15{trimming}} & 15'(trim0_q);
  wire [14:0] downward  = {15{searching_q}} & 15'(tune1_q) | {15{trimming}} & 15'(trim1_q);
  wire [14:0] tune_step = sloping_q ? 15'(slope_q) ^ {15{!rising_q}} : lead ? ~downward : upward;
  wire        tune_cin  = sloping_q ? !rising_q : lead != searching_q;

  // A search keeps the fine code in the middle half of its range. A coarse step is about 256 codes.
  wire        recentre = !tracking_q && tune_q[14] == tune_q[13];
  wire [14:0] centred  = {tune_q[14], tune_q[13] != recentre, tune_q[12:0]};
  wire [11:0] wanted   = 12'(add3(tune_q[14:3], {{5{kick_q[6]}}, kick_q}, residue_q, 1'b0));

  always_ff @(posedge clk) begin
    tune_q    <= rst ? 15'd16384 : 15'(add(centred, tune_step, tune_cin));
    band_q    <= rst ? '0 : recentre ? 5'(add(band_q, {5{!tune_q[14]}}, tune_q[14])) : band_q;
    kick_q    <= !tracking_q ? '0 : lead ? ~7'(nudge1_q) : 7'(nudge0_q);
    sloping_q <= spread_q && (turn || !timer_q[0]);
    residue_q <= enable_q ? wanted[1:0] : '0;
    nominal_q <= {!frequency_q[18], frequency_q[18:14]};
  end

  assign fine   = manual_q ? manual_fine_q : wanted[11:2];
  assign coarse = manual_q ? manual_coarse_q : 6'(add(nominal_q, {band_q[4], band_q}, 1'b0));

  // ---------------------------------------------------------------- Divider

  logic [15:0] fraction_q;
  logic [3:0]  divide_q;

  // The depth is 0 in a search, and the search's step is 0 in a spread, so they share an operand.
  wire [19:0] offset  = searching_q ? {lead ? 14'(phase1_q) : ~14'(phase0_q), 6'h3f} : ~20'(depth_q);
  wire [19:0] advance = add3(frequency_q[19:0], fraction_q, offset, 1'b1);

  always_ff @(posedge clk) begin
    divide_q   <= advance[19:16];
    fraction_q <= enable_q ? advance[15:0] : '0;
  end

  // The ratio is always from 40 to 55.
  assign divide = {1'b1, !divide_q[3], divide_q};

  // ---------------------------------------------------------------- Digital-to-time converter

  logic [9:0] gain_q;  // the codes for a cycle at 48, less 702, in quarters
  logic [9:0] bow_q;   // signed
  logic [7:0] tilt_q;
  logic [8:0] scale_q;  // half the codes for a cycle at this frequency
  logic       trained_q, gain_learns_q, gain_down_q, bow_down_q;
  logic [2:0] octant1_q, octant2_q;  // of the fraction, delayed to meet its decision

  // The gain learns from both ends of the ramp: quickly until the first lock, and then only while the loop is calm.
  wire       at_end    = octant2_q != 3'd3 && octant2_q != 3'd4;
  wire [9:0] gain_step = trained_q ? {{9{gain_down_q}}, 1'b1} : {{5{gain_down_q}}, 5'b10000};

  // The scale follows 1 / frequency in two straight lines.
  wire [1:0] bend = frequency_q[18] ? ~frequency_q[17:16] : 2'd0;

  always_ff @(posedge clk) begin
    octant1_q     <= fraction_q[15:13];
    octant2_q     <= octant1_q;
    gain_learns_q <= !rst && enable_q && at_end && !(trained_q && brisk_q);
    gain_down_q   <= lead != octant2_q[2];
    bow_down_q    <= lead != (octant2_q[2] == octant2_q[1]);
    trained_q     <= !rst && (trained_q || locked);
    tilt_q        <= 8'(add({1'b1, frequency_q[18], ~frequency_q[17:13]}, bend, 1'b0));
    scale_q       <= {1'b1, 8'(add(gain_q[9:3], tilt_q, 1'b0))};
    if (rst) gain_q <= 10'd392;
    else if (gain_learns_q) gain_q <= 10'(add(gain_q, gain_step, 1'b0));
    if (rst) bow_q <= '0;
    else if (locked) bow_q <= 10'(add(bow_q, {10{bow_down_q}}, !bow_down_q));
  end

  // The scale times 0 to 8.
  logic [11:0] times_q[9];

  for (genvar i = 0; i < 9; i++) begin : multiple
    localparam logic [3:0] N = i;
    always_ff @(posedge clk) begin
      times_q[i] <= 12'(add3(scale_q * N[0], scale_q * N[1] << 1, scale_q * N[2] << 2 | scale_q * N[3] << 3, 1'b0));
    end
  end

  // Tables in half codes, for the fraction's top four bits and its next two sets of three. The first holds the bow,
  // an arch of four levels, and is centred so that the scale doesn't move the mean phase.
  // The manual code goes through the same table.
  logic [10:0] top_q[16];
  wire  [7:0]  middle[8];
  wire  [4:0]  bottom[8];

  wire [10:0] bow = {{6{bow_q[9]}}, bow_q[9:5]};

  for (genvar i = 0; i < 16; i++) begin : top
    localparam int DISTANCE = i < 8 ? 7 - i : i - 8;
    wire [10:0] ramp = i < 8 ? ~11'(times_q[i < 8 ? 8 - i : 0] >> 2) : 11'(times_q[DISTANCE] >> 2);
    wire [10:0] arch = DISTANCE < 3 ? ~bow : DISTANCE < 5 ? '0 : DISTANCE < 6 ? bow : {bow[9:0], 1'b1};
    always_ff @(posedge clk) top_q[i] <= enable_q ? 11'(add(ramp, arch, 1'b0)) ^ 11'h400 : {manual_dtc_q, 1'b0};
  end

  for (genvar i = 0; i < 8; i++) begin : rest
    assign middle[i] = 8'(times_q[i] >> 5);
    assign bottom[i] = 5'(times_q[i] >> 8);
  end

  // The fraction again, decoded. Each entry is gated by itself, and the gated entries are ORed in a tree.
  logic [15:0] top_pick_q;
  logic [7:0]  middle_pick_q, bottom_pick_q;

  always_ff @(posedge clk) begin
    top_pick_q    <= 16'd1 << advance[15:12];
    middle_pick_q <= 8'(enable_q) << advance[11:9];
    bottom_pick_q <= 8'(enable_q) << advance[8:6];
  end

  wire [10:0] upper[1:31];
  wire [12:0] lower[1:15];

  for (genvar i = 1; i < 32; i++) begin : upper_tree
    if (i < 16) assign upper[i] = upper[2 * i] | upper[2 * i + 1];
    else assign upper[i] = top_pick_q[i - 16] ? top_q[i - 16] : '0;
  end

  for (genvar i = 1; i < 16; i++) begin : lower_tree
    if (i < 8) assign lower[i] = lower[2 * i] | lower[2 * i + 1];
    else assign lower[i] = {middle_pick_q[i - 8] ? middle[i - 8] : 8'd0,
                            bottom_pick_q[i - 8] ? bottom[i - 8] : 5'd0};
  end

  wire [10:0] code = 11'(add3(lower[1][4:0], lower[1][12:5], upper[1], 1'b0));

  assign dtc = code[10:1];
endmodule
