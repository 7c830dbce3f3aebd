// A pipeline with a stage for each doubling. A digit is a one-hot count of twos and an odd bit, so
// a doubling is one selector deep. A clock gate stalls it. It takes hundreds of flops.
module binary_to_bcd (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [15:0] binary,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [19:0] bcd
);
  localparam int Ranks = 16;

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

  // Rank s holds the number that the top s + 1 bits make.
  for (genvar s = 0; s < Ranks; s++) begin : g_rank
    logic [15:0] bits_q;

    if (s == 0) always_ff @(posedge step_clk) bits_q <= binary << 1;
    else always_ff @(posedge step_clk) bits_q <= g_rank[s-1].bits_q << 1;

    for (genvar k = 0; k < 5; k++) begin : g_digit
      // The sense in which the twos are stored changes at each rank, which saves an inverter.
      localparam logic [4:0] Inverted = {5{s % 2 == 0}};

      logic [4:0] twos, twos_d, twos_q;
      logic       odd_d, even_d, odd_q, even_q;

      if (s == 0 || 1 << s < 10 ** k) begin : g_empty
        assign twos_d = 5'd1;
      end else begin : g_double
        logic [4:0] was;
        assign was    = g_rank[s-1].g_digit[k].twos;
        assign twos_d = ((({was[2], was[4], was[1], was[3], was[0]} ^ ~Inverted)
                          & {5{g_rank[s-1].g_digit[k].even_q}})
                       | (({was[4], was[1], was[3], was[0], was[2]} ^ ~Inverted)
                          & {5{g_rank[s-1].g_digit[k].odd_q}})) ^ ~Inverted;
      end

      if (k == 0 && s == 0) begin : g_first
        assign {odd_d, even_d} = {binary[15], !binary[15]};
      end else if (k == 0) begin : g_bit
        assign {odd_d, even_d} = {g_rank[s-1].bits_q[15], !g_rank[s-1].bits_q[15]};
      end else if (2 << s < 10 ** k) begin : g_none
        assign {odd_d, even_d} = 2'b01;
      end else begin : g_carry
        logic [4:0] below;
        assign below  = g_rank[s-1].g_digit[k-1].twos;
        // Each is written so that it is one inverting gate from the flops.
        logic odd, even;
        assign {odd, even} = {g_rank[s-1].g_digit[k-1].odd_q, g_rank[s-1].g_digit[k-1].even_q};
        assign odd_d  = Inverted[0] ? !(|below[1:0] || (below[2] && even))
                                    : |below[4:3] || (below[2] && !even);
        assign even_d = Inverted[0] ? !(|below[4:3] || (below[2] && odd))
                                    : |below[1:0] || (below[2] && !odd);
      end

      always_ff @(posedge step_clk) {twos_q, odd_q, even_q} <= {twos_d ^ Inverted, odd_d, even_d};
      assign twos = twos_q ^ Inverted;

      if (s == Ranks - 1) begin : g_encode
        assign bcd[4*k+:4] = {twos[4], twos[3] || twos[2], twos[3] || twos[1], odd_q};
      end
    end
  end
endmodule
