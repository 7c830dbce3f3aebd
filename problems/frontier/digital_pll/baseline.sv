// A bang-bang loop whose step size, the gear, adapts to the runs of equal decisions. Until the frequency is
// right, phase corrections go to the divider's accumulator, which has no lag and no limit. After that they go to
// the fine bank. Sign-LMS loops learn the converter's gain and bow and the slope of the spreading, and each lock
// improves the guess for the next hop. The constants come from a numerical search on a model of the loop.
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
  localparam logic [1:0] BLANK = 2'd0, SEARCH = 2'd1, TRACK = 2'd2;

  // Gears, in quarters of an octave. Gear 0 is a step of 2^-18 cycles.
  localparam int TOP_GEAR         = 70;
  localparam int HOP_GEAR         = 67;
  localparam int LOST_GEAR        = 62;
  localparam int BAND_GEAR        = 45;
  localparam int CALIBRATION_GEAR = 43;
  localparam int TRACK_GEAR       = 34;
  localparam int BOTTOM_GEAR      = 32;

  function automatic int clamp(input int value, input int low, input int high);
    clamp = value < low ? low : value > high ? high : value;
  endfunction

  // About 2^(level / 4).
  function automatic logic [17:0] step_size(input int level);
    logic [6:0]  bounded;
    logic [19:0] shifted;
    bounded   = 7'(clamp(level, 0, 71));
    shifted   = {18'd1, bounded[1:0]} << bounded[6:2];
    step_size = shifted[19:2];
  endfunction

  // ---------------------------------------------------------------- Registers

  logic        enable_q, spread_q, manual_q, interrupt_q;
  logic [21:0] frequency_q;
  logic [5:0]  spread_step_q;
  logic [6:0]  spread_half_q;
  logic [5:0]  manual_coarse_q;
  logic [9:0]  manual_fine_q, manual_dtc_q;
  logic        hop_q, acquired_q, was_locked_q;
  logic [7:0]  unlocked_q;

  wire write = psel && penable && pwrite;

  always_ff @(posedge clk) begin
    hop_q        <= write && paddr == 3'd1;
    was_locked_q <= locked;
    if (enable_q && !locked) unlocked_q <= unlocked_q + 8'd1;
    if (write) begin
      case (paddr)
        3'd0: {interrupt_q, manual_q, spread_q, enable_q} <= pwdata[3:0];
        3'd1: frequency_q <= pwdata[21:0];
        3'd2: {spread_half_q, spread_step_q} <= {pwdata[14:8], pwdata[5:0]};
        3'd3: {manual_dtc_q, manual_coarse_q, manual_fine_q} <= {pwdata[31:16], pwdata[9:0]};
        3'd4: if (pwdata[1]) acquired_q <= 1'b0;
        3'd5: unlocked_q <= '0;
        default: ;
      endcase
    end
    if (locked && !was_locked_q) acquired_q <= 1'b1;
    if (rst) begin
      {interrupt_q, manual_q, spread_q, enable_q} <= '0;
      {spread_half_q, spread_step_q}              <= '0;
      {manual_coarse_q, manual_fine_q}            <= '0;
      manual_dtc_q                                <= '0;
      frequency_q                                 <= '0;
      acquired_q                                  <= 1'b0;
      unlocked_q                                  <= '0;
    end
  end

  always_comb begin
    case (paddr)
      3'd0:    prdata = {28'd0, interrupt_q, manual_q, spread_q, enable_q};
      3'd1:    prdata = {10'd0, frequency_q};
      3'd2:    prdata = {17'd0, spread_half_q, 2'd0, spread_step_q};
      3'd3:    prdata = {manual_dtc_q, manual_coarse_q, 6'd0, manual_fine_q};
      3'd4:    prdata = {30'd0, acquired_q, locked};
      3'd5:    prdata = {24'd0, unlocked_q};
      default: prdata = '0;
    endcase
  end

  assign irq = acquired_q && interrupt_q;

  // ---------------------------------------------------------------- Runs of decisions

  logic [1:0]  state_q;
  logic [4:0]  timer_q;
  logic [12:0] gear_q;  // with six more fractional bits
  logic        last_lead_q;
  logic [3:0]  run_q;

  wire restart  = hop_q || !enable_q;
  wire active   = state_q != BLANK;
  wire narrow   = state_q == TRACK;
  wire reversal = lead != last_lead_q;

  // Kinds 0 to 2 end a short, a medium or a long run. Kinds 3 to 7 extend ever longer runs.
  wire [2:0] kind = reversal      ? (run_q <= 4'd2 ? 3'd0 : run_q <= 4'd5 ? 3'd1 : 3'd2)
                  : run_q == 4'd1 ? 3'd3
                  : run_q == 4'd2 ? 3'd4
                  : run_q <= 4'd4 ? 3'd5
                  : run_q <= 4'd7 ? 3'd6
                  :                 3'd7;

  always_ff @(posedge clk) begin
    last_lead_q <= lead;
    if (reversal || rst) run_q <= 4'd1;
    else if (run_q != 4'd14) run_q <= run_q + 4'd1;
  end

  // For each kind: the gear's change in 1/64 of an octave, and the two steps relative to the gear.
  logic signed [7:0] gear_change, phase_offset, tune_offset;
  logic [23:0]       rule;

  always_comb begin
    case ({narrow, kind})
      4'd0:    rule = {8'sd0, 8'sd0, -8'sd1};
      4'd1:    rule = {-8'sd48, 8'sd8, -8'sd1};
      4'd2:    rule = {-8'sd66, 8'sd6, -8'sd4};
      4'd3:    rule = {-8'sd6, 8'sd4, -8'sd23};
      4'd4:    rule = {8'sd16, 8'sd2, -8'sd20};
      4'd5:    rule = {-8'sd18, 8'sd0, -8'sd12};
      4'd6:    rule = {8'sd8, 8'sd2, -8'sd13};
      4'd7:    rule = {8'sd2, 8'sd0, -8'sd15};
      4'd8:    rule = {-8'sd34, 8'sd7, -8'sd15};
      4'd9:    rule = {-8'sd26, 8'sd7, -8'sd17};
      4'd10:   rule = {-8'sd56, 8'sd8, -8'sd28};
      4'd11:   rule = {-8'sd11, -8'sd7, -8'sd35};
      4'd12:   rule = {-8'sd22, -8'sd3, -8'sd47};
      4'd13:   rule = {-8'sd20, -8'sd1, -8'sd21};
      4'd14:   rule = {8'sd15, 8'sd2, -8'sd20};
      default: rule = {8'sd11, 8'sd3, -8'sd21};
    endcase
  end

  assign {gear_change, phase_offset, tune_offset} = rule;

  wire signed [7:0]  gear   = {1'b0, gear_q[12:6]};
  wire signed [13:0] excess = {1'b0, gear_q} - 14'(BOTTOM_GEAR * 64);

  // In a narrow loop, the integral step grows faster with the gear than the proportional step.
  wire signed [7:0] tune_extra  = narrow ? 8'(excess >>> 7) : 8'sd0;
  wire signed [8:0] phase_level = gear + phase_offset;
  wire signed [8:0] tune_level  = gear + tune_offset + tune_extra;

  wire signed [18:0] phase_size = {1'b0, step_size(phase_level)};
  wire signed [18:0] tune_size  = {1'b0, step_size(tune_level > 63 ? 63 : tune_level)};
  wire signed [18:0] phase_step = !active ? 19'sd0 : lead ? phase_size : -phase_size;
  wire signed [18:0] tune_step  = !active ? 19'sd0 : lead ? tune_size : -tune_size;

  // ---------------------------------------------------------------- Spreading

  logic [12:0] depth_q;
  logic [6:0]  place_q;
  logic        deepening_q;
  logic [16:0] slope_q;  // the fine bank's change at each edge, in 2^-16 codes

  wire [6:0]         place_d     = deepening_q ? place_q + 7'd1 : place_q - 7'd1;
  wire signed [18:0] slope_size  = {1'b0, step_size(gear - 6)};
  wire signed [18:0] slope_d     = {2'd0, slope_q} + (lead == deepening_q ? slope_size : -slope_size);
  wire signed [9:0]  slope       = {1'b0, slope_q[16:8]};
  wire signed [9:0]  spread_step = !spread_q ? 10'sd0 : deepening_q ? slope : -slope;

  always_ff @(posedge clk) begin
    if (spread_q) begin
      depth_q <= deepening_q ? depth_q + 13'(spread_step_q) : depth_q - 13'(spread_step_q);
      place_q <= place_d;
      slope_q <= 17'(clamp(slope_d, 0, 131071));
      if (place_d == spread_half_q || place_d == '0) deepening_q <= !deepening_q;
    end else begin
      depth_q     <= '0;
      place_q     <= '0;
      slope_q     <= {1'b0, spread_step_q, 10'd0};
      deepening_q <= 1'b1;
    end
  end

  // ---------------------------------------------------------------- The guess for a hop

  // Positions count fine codes, with 256 to a coarse step.
  logic signed [11:0] guess_offset_q;
  logic signed [10:0] guess_slope_q;
  logic               guess_learnt_q;
  logic [5:0]         band_q;
  logic signed [17:0] tune_q;  // the fine code less 512, with eight fractional bits

  wire signed [7:0]  distance   = frequency_q[18:11];  // from 48, in 1/32
  wire signed [15:0] square     = distance * distance;
  wire signed [18:0] correction = guess_slope_q * distance;
  wire signed [15:0] guess      = 16'sd8192 + guess_offset_q + (16'(distance) <<< 5) - (square >>> 5)
                                  + 16'(correction >>> 7);
  wire signed [15:0] rounded    = guess + 16'sd128;
  wire signed [15:0] miss       = $signed({2'd0, band_q, 8'd0}) + 16'(tune_q >>> 8) - guess;
  wire signed [15:0] lever      = distance > 0 ? miss : -miss;

  wire settled = narrow && timer_q == 5'd30;

  always_ff @(posedge clk) begin
    if (rst) begin
      guess_offset_q <= '0;
      guess_slope_q  <= '0;
      guess_learnt_q <= 1'b0;
    end else if (settled && !restart) begin
      guess_offset_q <= guess_offset_q + 12'(guess_learnt_q ? miss >>> 1 : miss);
      guess_learnt_q <= 1'b1;
      if (guess_learnt_q && (distance >= 32 || distance <= -32)) begin
        guess_slope_q <= 11'(clamp(guess_slope_q + (lever >>> 2), -1023, 1023));
      end
    end
  end

  // ---------------------------------------------------------------- Gear and banks

  // Before lock, half of the fine bank is kept free for pulling and spreading.
  wire signed [17:0] tune_limit = narrow ? 18'sd126976 : 18'sd65536;
  wire band_up   = active && tune_q >= tune_limit && band_q != 6'd63;
  wire band_down = active && tune_q < -tune_limit && band_q != 6'd0;

  wire signed [19:0] recentre = band_up ? -20'sd65536 : band_down ? 20'sd65536 : 20'sd0;
  wire signed [19:0] tune_d   = tune_q - tune_step - spread_step + recentre;
  wire               slewing  = state_q == SEARCH && !reversal && run_q == 4'd14;
  wire signed [7:0]  change   = !active ? 8'sd0 : slewing ? 8'sd16 : gear_change;
  wire signed [13:0] leak     = narrow ? excess >>> 8 : 14'sd0;
  wire signed [14:0] gear_d   = $signed({2'd0, gear_q}) + (15'(change) <<< 2) - leak;
  wire signed [14:0] least    = band_up || band_down ? 15'(BAND_GEAR * 64) : 15'(BOTTOM_GEAR * 64);

  always_ff @(posedge clk) begin
    tune_q <= 18'(clamp(tune_d, -131072, 131071));
    gear_q <= 13'(clamp(gear_d, least, TOP_GEAR * 64));
    if (timer_q != 5'd31) timer_q <= timer_q + 5'd1;

    case (state_q)
      // The first decisions after a hop are about the old frequency.
      BLANK: if (timer_q == 5'd2) state_q <= SEARCH;
      SEARCH: begin
        timer_q <= '0;
        if (gear < TRACK_GEAR) state_q <= TRACK;
      end
      default: if (gear >= LOST_GEAR) state_q <= SEARCH;
    endcase

    if (band_up || band_down) begin
      band_q  <= band_up ? band_q + 6'd1 : band_q - 6'd1;
      state_q <= SEARCH;
    end

    if (restart) begin
      band_q  <= 6'(clamp(rounded >>> 8, 0, 63));
      tune_q  <= 18'($signed(guess[7:0])) <<< 8;
      gear_q  <= guess_learnt_q ? 13'(HOP_GEAR * 64) : 13'(TOP_GEAR * 64);
      state_q <= BLANK;
      timer_q <= '0;
    end
  end

  assign locked = narrow && timer_q == 5'd31;

  // ---------------------------------------------------------------- Oscillator and divider

  logic [15:0] fraction_q;
  logic [7:0]  residue_q;  // shapes the fine bank's rounding error

  wire signed [18:0] to_divider = narrow ? 19'sd0 : phase_step >>> 2;
  wire signed [18:0] to_bank    = narrow ? phase_step : 19'sd0;
  wire signed [19:0] wanted     = tune_q - tune_step - to_bank + $signed({1'b0, residue_q});
  wire [21:0]        advance    = frequency_q - 22'(depth_q) + {{3{to_divider[18]}}, to_divider};

  always_ff @(posedge clk) begin
    osc_enable           <= enable_q || manual_q;
    coarse               <= manual_q ? manual_coarse_q : band_q;
    fine                 <= manual_q ? manual_fine_q : 10'(clamp((wanted >>> 8) + 512, 0, 1023));
    residue_q            <= wanted[7:0];
    {divide, fraction_q} <= advance + 22'(fraction_q);
    if (!enable_q) begin
      residue_q  <= '0;
      fraction_q <= '0;
    end
  end

  // ---------------------------------------------------------------- Digital-to-time converter

  logic signed [22:0] gain_q;  // codes for a cycle at 48, with 12 fractional bits
  logic signed [19:0] bow_q;
  logic signed [14:0] scale_q;  // codes for a cycle at this frequency, with 4 fractional bits
  logic [11:0]        age_q;
  logic signed [5:0]  ramp1_q, ramp2_q;
  logic signed [6:0]  arch1_q, arch2_q;

  // 2^14 * 48 / frequency, to the second order.
  wire signed [11:0] detuning = frequency_q[18:7];
  wire signed [15:0] period   = 16'(16384 - ((detuning * 683) >>> 10) + ((square * 57) >>> 13));
  wire signed [29:0] scale_d  = 15'(gain_q >>> 8) * period;

  // The ramp and the arch have no mean, so the two calibrations leave each other and the loop alone.
  wire signed [11:0] ramp        = {!fraction_q[15], fraction_q[14:4]};
  wire signed [7:0]  short_ramp  = ramp[11:4];
  wire signed [15:0] ramp_square = short_ramp * short_ramp;
  wire signed [8:0]  arch        = 9'(ramp_square >>> 6) - 9'sd85;
  wire signed [26:0] linear      = ramp * scale_q;
  wire signed [16:0] bent        = arch * 8'(bow_q >>> 12);
  wire signed [15:0] code        = 16'(linear >>> 12) + 16'(bent >>> 6) + 16'sd8200;

  assign dtc = manual_q ? manual_dtc_q : 10'(clamp(code >>> 4, 0, 1023));

  // The calibration slows down each time that its age doubles.
  wire [2:0] youth = age_q[11] ? 3'd0 : age_q[10] ? 3'd1 : age_q[9] ? 3'd2 : age_q[8] ? 3'd3 : age_q[7] ? 3'd4 : 3'd5;

  wire signed [8:0]  rate       = gear - 9'sd5 + $signed({1'b0, youth}) * 9'sd6;
  wire [3:0]         rate_shift = 4'(clamp(rate >>> 2, 0, 15));
  wire signed [21:0] gain_step  = (22'(ramp2_q) <<< rate_shift) >>> 6;
  wire signed [21:0] bow_step   = (22'(arch2_q) <<< rate_shift) >>> 6;

  always_ff @(posedge clk) begin
    scale_q <= 15'(scale_d >>> 14);
    ramp1_q <= ramp[11:6];
    ramp2_q <= ramp1_q;
    arch1_q <= arch[8:2];
    arch2_q <= arch1_q;
    if (rst) begin
      gain_q <= 23'(800 * 4096);
      bow_q  <= '0;
      age_q  <= '0;
    end else if (active && !restart && gear < CALIBRATION_GEAR) begin
      gain_q <= 23'(clamp(lead ? gain_q + gain_step : gain_q - gain_step, 704 * 4096, 896 * 4096));
      bow_q  <= 20'(clamp(lead ? bow_q + bow_step : bow_q - bow_step, -127 * 4096, 127 * 4096));
      if (!age_q[11]) age_q <= age_q + 12'd1;
    end
  end
endmodule
