// A pipeline: find the leading one, shift in two stages, compare three fields with each step, join
// the fields, and encode on the way out. A clock gate stalls all five ranks.
module log2_fixed (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [11:0] number,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [7:0]  logarithm
);
  localparam int Ranks = 5;

  // The last valid bit is kept in both senses, so that one copy drives the clock gate alone.
  logic [Ranks-1:0] valid_q;
  logic             empty_q, leaving;

  assign leaving   = rst || out_ready;
  assign out_valid = !empty_q;
  assign in_ready  = empty_q || leaving;

  logic step_en_l, step_clk;
  always_latch if (!clk) step_en_l = !valid_q[Ranks-1] || leaving;
  assign step_clk = clk & step_en_l;

  always_ff @(posedge step_clk) begin
    valid_q <= rst ? '0 : {valid_q[Ranks-2:0], in_valid};
    empty_q <= rst || !valid_q[Ranks-2];
  end

  localparam logic [179:0] Steps = {
    12'd3923, 12'd3757, 12'd3597, 12'd3445, 12'd3299, 12'd3159, 12'd3025, 12'd2897,
    12'd2774, 12'd2656, 12'd2544, 12'd2436, 12'd2333, 12'd2234, 12'd2139
  };

  // `field` >= `limit`, as a chain that folds to a gate or two for a constant limit.
  function automatic logic reaches(input logic [3:0] field, input logic [4:0] limit);
    reaches = 1'b1;
    for (int i = 0; i < 4; i++) reaches = limit[i] ? field[i] && reaches : field[i] || reaches;
    reaches = reaches && !limit[4];
  endfunction

  logic [11:0] held, coarse;

  // Stored inverted, which saves gates.
  logic [11:0] held_n_q, coarse_n_q;

  assign held   = ~held_n_q;
  assign coarse = ~coarse_n_q;

  logic [10:0] normal;
  logic [2:0]  nibble;
  logic [2:0] nibble_n_q;

  // Stored inverted, which saves gates.
  logic [10:0] normal_n_q;

  assign normal = ~normal_n_q;

  assign nibble = ~nibble_n_q;
  logic [3:0]  place, whole2_q, whole3_q, whole4_q, whole5_q;

  // Stored inverted, which saves gates.
  logic [3:0] place_n_q;

  assign place = ~place_n_q;

  logic [11:0] leads;

  // Stored inverted, which saves gates.
  logic [11:0] leads_n_q;

  assign leads = ~leads_n_q;

  logic [15:1] reached_q;

  always_ff @(posedge step_clk) begin
    held_n_q   <= ~number;
    nibble_n_q <= ~({|number[11:8], number[11:8] == 4'd0 && |number[7:4], number[11:4] == 8'd0});
    for (int i = 0; i < 12; i++) leads_n_q[i] <= ~(number[4*(i/4)+:4] >> i % 4 == 4'd1);

    coarse_n_q <= ~((held & {12{nibble[2]}}) | (held << 4 & {12{nibble[1]}})
                    | (held << 8 & {12{nibble[0]}}));
    place_n_q <= ~(leads[11:8] | (leads[7:4] & {4{nibble[1]}}) | (leads[3:0] & {4{nibble[0]}}));
    whole2_q  <= {nibble[2:1], 2'b00};

    normal_n_q <= ~(11'((coarse & {12{place[3]}}) | (coarse << 1 & {12{place[2]}})
                        | (coarse << 2 & {12{place[1]}}) | (coarse << 3 & {12{place[0]}})));
    whole3_q <= {whole2_q[3:2], |place[3:2], place[3] || place[1]};

    whole4_q <= whole3_q;
    whole5_q <= whole4_q;
  end

  for (genvar j = 1; j < 16; j++) begin : g_step
    localparam logic [11:0] Step = Steps[12*(j-1)+:12];

    logic high_above, high_reaches, middle_above, middle_reaches, low_reaches;

    // Stored inverted, which saves gates.
    logic high_above_n_q, middle_above_n_q, low_reaches_n_q, high_reaches_n_q, middle_reaches_n_q;

    assign high_above     = ~high_above_n_q;
    assign middle_above   = ~middle_above_n_q;
    assign low_reaches    = ~low_reaches_n_q;
    assign high_reaches   = ~high_reaches_n_q;
    assign middle_reaches = ~middle_reaches_n_q;

    always_ff @(posedge step_clk) begin
      high_above_n_q     <= ~reaches(normal[10:7], 5'(Step[10:7]) + 5'd1);
      high_reaches_n_q   <= ~reaches(normal[10:7], 5'(Step[10:7]));
      middle_above_n_q   <= ~reaches(4'(normal[6:4]), 5'(Step[6:4]) + 5'd1);
      middle_reaches_n_q <= ~reaches(4'(normal[6:4]), 5'(Step[6:4]));
      low_reaches_n_q    <= ~reaches(normal[3:0], 5'(Step[3:0]));

      reached_q[j] <= high_above
          || (high_reaches && (middle_above || (middle_reaches && low_reaches)));
    end
  end

  // A bit of the fraction is 1 from each odd multiple of its weight until the next even one.
  assign logarithm[7:4] = whole5_q;
  assign logarithm[3]   = reached_q[8];
  assign logarithm[2]   = reached_q[12] || (reached_q[4] && !reached_q[8]);
  assign logarithm[1]   = |(reached_q & ~(reached_q >> 2) & 15'h2222);
  assign logarithm[0]   = |(reached_q & ~(reached_q >> 1) & 15'h5555);
endmodule
