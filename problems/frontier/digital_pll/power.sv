// The loop of area.sv, with every register behind a clock gate that is shut while it has nothing to do. Once locked,
// only the accumulators, the run counter and the calibrations see a clock, and the search's logic stands still.
// The price is a few more gates.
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
  // A ripple-carry adder, which is smaller than what `+` gives. Unused bits are trimmed away.
  function automatic logic [19:0] add(input logic [19:0] a, input logic [19:0] b, input logic carry);
    for (int i = 0; i < 20; i++) begin
      add[i] = a[i] ^ b[i] ^ carry;
      carry  = a[i] != b[i] ? carry : a[i];
    end
  endfunction

  // ---------------------------------------------------------------- Registers

  logic        resetting_q;
  logic        writing_q;  // the access cycle of a write
  logic        enable_q, spread_q, manual_q, interrupt_q;
  logic [21:0] frequency;
  logic [5:0]  spread_step;
  logic [6:0]  spread_half;
  logic [5:0]  manual_coarse;
  logic [9:0]  manual_fine, manual_dtc_q;
  logic        acquired_q, was_locked_q;
  logic [7:0]  unlocked_q;

  // A reset writes zeros to every register. A latch is open in the half cycle before the access edge, and only
  // flip-flops and `prdata` look at it.
  wire [31:0] data  = writing_q ? pwdata : '0;
  wire [5:0]  write = writing_q ? 6'd1 << paddr : '0;

  wire clear_unlocked = write[5] || resetting_q;
  wire control_clk    = clk || !(write[0] || resetting_q);
  wire frequency_clk  = clk || !(write[1] || resetting_q);
  wire profile_clk    = clk || !(write[2] || resetting_q);
  wire codes_clk      = clk || !(write[3] || resetting_q);
  wire unlocked_clk   = clk || !(clear_unlocked || enable_q && !locked);

  always_latch if (!frequency_clk) frequency = data[21:0];
  always_latch if (!profile_clk) {spread_half, spread_step} = {data[14:8], data[5:0]};
  always_latch if (!codes_clk) {manual_coarse, manual_fine} = {data[21:16], data[9:0]};

  always_ff @(posedge codes_clk) manual_dtc_q <= data[31:22];
  always_ff @(posedge control_clk) {interrupt_q, manual_q, spread_q, enable_q} <= data[3:0];
  always_ff @(posedge unlocked_clk) unlocked_q <= clear_unlocked ? '0 : unlocked_q + 8'd1;

  always_ff @(posedge clk) begin
    writing_q    <= psel && !penable && pwrite && !rst;
    resetting_q  <= rst;
  end

  // It runs unless the loop is locked, with no spread and no write.
  wire event_clk = clk || locked && was_locked_q && enable_q && !spread_q && !writing_q && !resetting_q;

  always_ff @(posedge event_clk) begin
    was_locked_q <= locked;
    acquired_q   <= !resetting_q && (locked && !was_locked_q || acquired_q && !(write[4] && data[1]));
  end

  assign prdata = {32{paddr == 3'd0}} & {28'd0, interrupt_q, manual_q, spread_q, enable_q}
                | {32{paddr == 3'd1}} & {10'd0, frequency}
                | {32{paddr == 3'd2}} & {17'd0, spread_half, 2'd0, spread_step}
                | {32{paddr == 3'd3}} & {manual_dtc_q, manual_coarse, 6'd0, manual_fine}
                | {32{paddr == 3'd4}} & {30'd0, acquired_q, locked}
                | {32{paddr == 3'd5}} & {24'd0, unlocked_q};

  assign irq        = acquired_q && interrupt_q;
  assign osc_enable = enable_q || manual_q;

  // ---------------------------------------------------------------- Runs of decisions

  logic       blank_q;  // the decision is about the old frequency
  logic       tracking_q, brisk_q;
  logic       last_lead_q;
  logic [3:0] run_q;  // the length of the run so far, less one

  wire restart  = write[1] || !enable_q;
  wire reversal = lead != last_lead_q;

  always_ff @(posedge event_clk) blank_q <= restart;

  always_ff @(posedge clk) begin
    last_lead_q <= lead;
    if (blank_q) run_q <= 4'd4;
    else if (reversal) run_q <= '0;
    else if (run_q != 4'd15) run_q <= run_q + 4'd1;
  end

  // In a search: the gear's change in quarters of an octave, and the two steps in octaves from the gear.
  logic signed [3:0] search_change;
  logic [1:0]        phase_above;
  logic [2:0]        tune_below;

  // In tracking: the proportional step in quarters of a fine code, and the integral step in 1/32.
  logic [5:0] nudge, trim;

  // The search's table sees no changes in tracking.
  wire       search_reversal = reversal && !tracking_q;
  wire [3:0] search_run      = tracking_q ? '0 : run_q;

  logic [8:0]  search_rule;
  logic [23:0] track_rule;  // brisk, then calm

  always_comb begin
    if (search_reversal && search_run < 4'd6) search_rule = {-4'sd3, 2'd2, 3'd0};
    else if (search_reversal)                 search_rule = {-4'sd6, 2'd1, 3'd1};
    else if (search_run < 4'd1)               search_rule = {-4'sd1, 2'd1, 3'd3};
    else if (search_run < 4'd2)               search_rule = {4'sd2, 2'd0, 3'd7};
    else if (search_run < 4'd4)               search_rule = {-4'sd2, 2'd0, 3'd4};
    else if (search_run < 4'd9)               search_rule = {4'sd1, 2'd0, 3'd3};
    else if (search_run < 4'd10)              search_rule = {4'sd0, 2'd0, 3'd3};
    else                                      search_rule = {4'sd1, 2'd0, 3'd3};

    if (reversal && run_q < 4'd6)        track_rule = {6'd24, 6'd2, 6'd12, 6'd4};
    else if (reversal)                   track_rule = {6'd48, 6'd2, 6'd24, 6'd8};
    else if (run_q < 4'd4)               track_rule = {6'd4, 6'd4, 6'd2, 6'd1};
    else if (run_q < 4'd5)               track_rule = {6'd5, 6'd8, 6'd2, 6'd0};
    else if (run_q < 4'd6)               track_rule = {6'd20, 6'd1, 6'd8, 6'd4};
    else if (run_q < 4'd11)              track_rule = {6'd12, 6'd4, 6'd6, 6'd1};
    else                                 track_rule = {6'd24, 6'd8, 6'd20, 6'd16};
  end

  assign {search_change, phase_above, tune_below} = search_rule;
  assign {nudge, trim} = brisk_q ? track_rule[23:12] : track_rule[11:0];

  // ---------------------------------------------------------------- Timer and spreading

  logic [6:0]  timer_q;  // counts from 1
  logic [12:0] depth_q;
  logic        rising_q;

  wire long_run     = run_q >= 4'd12;
  wire calmed       = (timer_q & 7'd16) == 7'd16;
  wire turn         = (timer_q & spread_half) == spread_half;
  wire spread_start = write[0] && data[1] && !spread_q;
  wire timer_clear  = spread_q ? turn : spread_start || !tracking_q || !brisk_q || long_run;

  // Subtracting adds the complement, with a carry.
  wire [12:0] depth_d = 13'(add(depth_q, 13'(spread_step) ^ {13{rising_q}}, rising_q));

  // A hop or a stop follows every spread, and clears its depth.
  wire timer_clk  = clk || !(spread_q || !tracking_q || brisk_q || long_run || writing_q || !enable_q);
  wire spread_clk = clk || !(spread_q || blank_q || !enable_q);

  always_ff @(posedge timer_clk) begin
    timer_q <= timer_clear ? 7'd1 : timer_q + 7'd1;
    brisk_q <= spread_q || !tracking_q || long_run || brisk_q && !calmed;
  end

  always_ff @(posedge spread_clk) begin
    depth_q  <= spread_q ? depth_d : '0;
    rising_q <= spread_q && rising_q != turn;
  end

  always_ff @(posedge event_clk) locked <= !restart && !resetting_q && tracking_q && (locked || calmed);

  // ---------------------------------------------------------------- Gear

  // In a search, the steps are about 2^(gear / 4) fine codes. In a spread, the slope is gear / 64 codes an edge.
  logic [5:0] gear_q;

  wire              learn     = spread_q && !reversal && run_q >= 4'd2 && timer_q[1:0] == '0;
  wire signed [3:0] change    = !tracking_q ? search_change : (spread_q && lead) != rising_q ? 4'sd1 : -4'sd1;
  wire [6:0]        gear_d    = {1'b0, gear_q} + 7'(change);
  wire              exhausted = !tracking_q && gear_d[6];
  wire              gear_load = restart || blank_q || tracking_q && !spread_q;
  wire              gear_move = !gear_d[6] && (tracking_q ? learn : gear_d[5:0] < 6'd36);
  wire              lost      = !locked && !reversal && run_q == 4'd15;

  always_ff @(posedge event_clk) begin
    if (gear_load) gear_q <= spread_start ? spread_step : restart || blank_q ? 6'd34 : 6'd18;
    else if (gear_move) gear_q <= gear_d[5:0];
    tracking_q <= !restart && (tracking_q ? !lost : exhausted);
  end

  // A step of 2^n is n ones and a carry, and their complement is minus as much.
  wire        searching   = !tracking_q && !blank_q;
  wire [3:0]  phase_level = gear_q[5:2] + 4'(phase_above);
  wire [4:0]  tune_level  = 5'(gear_q[5:2]) + 5'(3'(~tune_below));
  logic [10:0] phase_ones;
  logic [12:0] tune_ones;

  always_comb begin
    for (int i = 0; i < 11; i++) phase_ones[i] = searching && phase_level >= 4'(i);
    for (int i = 0; i < 13; i++) tune_ones[i] = searching && tune_level > 5'(i + 1);
  end

  // ---------------------------------------------------------------- Oscillator

  logic [14:0] tune_q;     // the fine code, with five fractional bits
  logic [1:0]  residue_q;  // shapes its rounding error
  logic [4:0]  band_q;     // the coarse code less its nominal value, which survives a hop

  // In a spread, every other edge applies the slope instead of the integral step.
  wire        sloping   = spread_q && timer_q[0];
  wire        tune_down = sloping ? !rising_q : lead;
  wire [12:0] tune_size = tune_ones | (!tracking_q ? '0 : sloping ? 13'(gear_q) : 13'(trim));
  wire [14:0] tune_sum  = 15'(add(tune_q, 15'(tune_size) ^ {15{tune_down}}, tune_down != searching));

  // A search keeps the fine code in the middle half of its range. A coarse step is about 256 codes.
  wire        recentre = !tracking_q && tune_q[14] == tune_q[13];
  wire [14:0] tune_d   = {tune_sum[14:13] + {recentre && tune_q[14], recentre}, tune_sum[12:0]};
  wire [4:0]  band_d   = band_q + {{4{recentre && !tune_q[14]}}, recentre};
  wire [11:0] kick     = (tracking_q ? 12'(nudge) : '0) ^ {12{lead}};
  wire [11:0] wanted   = 12'(add(tune_d[14:3], add(kick, residue_q, 1'b0), 1'b0));
  wire [5:0]  nominal  = {!frequency[18], frequency[18:14]};

  always_ff @(posedge clk) begin
    tune_q    <= resetting_q ? 15'd16384 : tune_d;
    residue_q <= enable_q ? wanted[1:0] : '0;
    fine      <= manual_q ? manual_fine : wanted[11:2];
  end

  always_ff @(posedge event_clk) begin
    band_q <= resetting_q ? '0 : band_d;
    coarse <= manual_q ? manual_coarse : nominal + {band_d[4], band_d};
  end

  // ---------------------------------------------------------------- Divider

  logic [15:0] fraction_q;
  logic [3:0]  divide_q;

  // The depth is 0 in a search, and the search's step is 0 in a spread, so they share an operand.
  wire        retard  = !(searching && lead);
  wire [19:0] offset  = {14'(phase_ones) ^ {14{retard}}, 6'h3f} & ~20'(depth_q);
  wire [19:0] advance = add(frequency[19:0], add(offset, fraction_q, lead || !searching), 1'b0);

  always_ff @(posedge clk) begin
    divide_q   <= advance[19:16];
    fraction_q <= enable_q ? advance[15:0] : '0;
  end

  // The ratio is always from 40 to 55.
  assign divide = {1'b1, !divide_q[3], divide_q};

  // ---------------------------------------------------------------- Digital-to-time converter

  logic [9:0]  gain_q;   // the codes for a cycle at 48, less 702, in quarters
  logic [9:0]  bow_q;    // signed
  logic [7:0]  scale_q;  // half the codes for a cycle at this frequency, less 256
  logic        trained_q;
  logic [2:0]  octant1_q, octant2_q;  // of the fraction, delayed to meet its decision

  // The scale follows 1 / frequency in two straight lines.
  wire [6:0] tilt = {1'b1, frequency[18], ~frequency[17:13]};
  wire [1:0] bend = frequency[18] ? ~frequency[17:16] : 2'd0;

  // The gain learns from both ends of the ramp: quickly until the first lock, and then only while the loop is calm.
  wire        at_end    = octant2_q != 3'd3 && octant2_q != 3'd4;
  wire        gain_down = lead != octant2_q[2];
  wire        bow_down  = lead != (octant2_q[2] == octant2_q[1]);
  wire [9:0]  gain_step = trained_q ? {{9{gain_down}}, 1'b1} : {{5{gain_down}}, 5'b10000};
  wire        gain_clk  = clk || !(resetting_q || at_end && (trained_q ? !brisk_q : enable_q));
  wire        bow_clk   = clk || !(resetting_q || locked);

  always_ff @(posedge gain_clk) gain_q <= resetting_q ? 10'd392 : 10'(add(gain_q, gain_step, 1'b0));
  always_ff @(posedge bow_clk) bow_q <= resetting_q ? '0 : 10'(add(bow_q, {10{bow_down}}, !bow_down));

  // In lock the gain moves slowly, so it is enough to take it up now and then.
  wire scale_clk = clk || locked && !writing_q && run_q != 4'd3;

  always_ff @(posedge scale_clk) scale_q <= 8'(add(gain_q[9:3], add(tilt, bend, 1'b0), 1'b0));
  always_ff @(posedge event_clk) trained_q <= !resetting_q && (trained_q || locked);

  always_ff @(posedge clk) begin
    octant1_q <= fraction_q[15:13];
    octant2_q <= octant1_q;
  end

  // The sum is in half codes. The bow is an arch of four levels, about -1, 0, 1 and 2 times its coefficient.
  wire [2:0] distance = fraction_q[14:12] ^ {3{!fraction_q[15]}};
  wire [5:0] arch     = distance < 3'd3 ? ~{bow_q[9], bow_q[9:5]}
                      : distance < 3'd5 ? '0
                      : distance < 3'd6 ? {bow_q[9], bow_q[9:5]}
                      :                   {bow_q[9:5], 1'b1};

  // Each pair of the fraction's bits picks a multiple of the scale. The top pair is signed, to centre the ramp.
  wire [10:0] once   = {3'b001, scale_q};
  wire [10:0] thrice = {9'(add(once >> 1, once >> 2, 1'b0)), 2'b00};

  function automatic logic [10:0] pick(input logic [1:0] digit, input logic [10:0] one, input logic [10:0] three);
    pick = {11{digit == 2'd1}} & one | {11{digit == 2'd2}} & one << 1 | {11{digit == 2'd3}} & three;
  endfunction

  wire [10:0] row0 = fraction_q[15] ? (fraction_q[14] ? once : '0) : ~(fraction_q[14] ? once : once << 1);
  wire [10:0] row1 = pick(fraction_q[13:12], once, thrice) >> 2;
  wire [10:0] row2 = pick(fraction_q[11:10], once, thrice) >> 4;
  wire [10:0] row3 = pick(fraction_q[9:8], once, thrice) >> 6;
  wire [10:0] row4 = pick(fraction_q[7:6], once, thrice) >> 8;

  // The narrow rows are summed first, and no partial sum is wider than its largest value.
  wire [4:0]  sum3 = 5'(add(row3, row4, 1'b0));
  wire [6:0]  sum2 = 7'(add(row2, sum3, 1'b0));
  wire [7:0]  bent = 8'(add({!arch[5], arch[4:0]}, sum2, 1'b0));
  wire [9:0]  sum1 = 10'(add(row1, bent, 1'b0));
  wire [10:0] code = 11'(add({!row0[10], row0[9:0]}, sum1, 1'b0));

  assign dtc = manual_q ? manual_dtc_q : code[10:1];
endmodule
