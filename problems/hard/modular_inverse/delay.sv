// Nine steps of the binary extended Euclid leave a 1 if there is an inverse. Each is two stages of
// a pipeline, and the coefficients run a stage behind, so that their selects come from flops. It
// takes hundreds of flops.
module modular_inverse (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  output logic       in_ready,
  input  logic [5:0] value,
  input  logic [5:0] modulus,
  output logic       out_valid,
  input  logic       out_ready,
  output logic       exists,
  output logic [5:0] inverse
);
  localparam int Steps = 9, Ranks = 2 * Steps + 4;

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

  // Kogge and Stone's tree: the carry into each bit of p + q + c.
  function automatic logic [6:0] carries(input logic [5:0] p, q, input logic c);
    logic [5:0] makes, passes;
    passes = p | q;
    makes  = (p & q) | (passes & 6'(c));
    for (int span = 1; span < 6; span *= 2) begin
      makes  = makes | (passes & makes << span);
      passes = passes & passes << span;
    end
    carries = {makes, c};
  endfunction

  // x * value = u and y * value = v, modulo the modulus. x and y are signed, and smaller than the
  // modulus. v is odd, so its lowest bit isn't stored.
  for (genvar s = 0; s < Steps; s++) begin : g_step
    logic signed [6:0] x, y, taken, x_q, y_q, y1_q, taken_q;
    logic [7:0]        differ, lift;
    logic [6:0]        less, more, sums_q, carries_q;
    logic [5:0]        u, u_q;
    logic [4:0]        v, m, m1_q, m_q, v_q, u1_q, v1_q, less_q, more_q, differ_q;
    logic              swap_q, stay_q, down;

    if (s == 0) begin : g_first
      assign {u, v}           = {value, modulus[5:1]};
      assign {x, y, taken, m} = {7'd1, 14'd0, v1_q};
    end else begin : g_next
      assign {u, v}           = {g_step[s-1].u_q, g_step[s-1].v_q};
      assign {x, y, taken, m} = {g_step[s-1].x_q, g_step[s-1].y_q, g_step[s-1].taken_q,
                                 g_step[s-1].m_q};
    end

    assign less = carries(~6'(u[5:1]), 6'(v), 1'b0);
    assign more = carries(6'(u[5:1]), ~6'(v), 1'b0);

    // An odd difference is made even with the modulus, which is subtracted if the minuend is
    // not negative, and otherwise added.
    assign differ = 8'(x) ^ 8'(taken);
    assign down   = swap_q ? !taken[6] : !x[6];
    assign lift   = ({2'b00, m, 1'b1} ^ {{7{down}}, 1'b0}) & {8{differ[0]}};

    always_ff @(posedge step_clk) begin
      {u1_q, v1_q} <= {u[5:1], v};
      swap_q       <= u[0] && less[5];
      stay_q       <= !(u[0] && less[5]);
      less_q       <= less[4:0] & {5{u[0]}};
      more_q       <= more[4:0];
      differ_q     <= u[5:1] ^ (v & {5{u[0]}});

      u_q <= 6'(differ_q ^ ((more_q & {5{swap_q}}) | (less_q & {5{stay_q}})));
      v_q <= swap_q ? u1_q : v1_q;

      sums_q    <= differ[7:1] ~^ lift[7:1];
      carries_q <= (~differ[6:0] & lift[6:0]) | (x & ~taken & {7{stay_q}})
                 | (~x & taken & {7{swap_q}});
      y1_q      <= (x & {7{swap_q}}) | (y & {7{stay_q}});

      x_q         <= sums_q ^ carries_q ^ carries(sums_q[5:0], carries_q[5:0], 1'b1);
      y_q         <= y1_q;
      taken_q     <= y1_q & {7{u_q[0]}};
      {m_q, m1_q} <= {m1_q, m};
    end
  end

  logic [6:0] chosen_q;
  logic [5:0] bits_q, lift_q;
  logic [4:0] m_q;
  logic [1:0] exists_q;
  logic       u_one_q, v_one_q;

  always_ff @(posedge step_clk) begin
    u_one_q <= g_step[Steps-1].u_q == 6'd1 && g_step[Steps-1].v_q != 5'd0;
    v_one_q <= g_step[Steps-1].v_q == 5'd0;

    chosen_q <= (g_step[Steps-1].x_q & {7{u_one_q}}) | (g_step[Steps-1].y_q & {7{v_one_q}});
    m_q      <= g_step[Steps-1].m_q;

    bits_q  <= chosen_q[5:0];
    lift_q  <= {m_q, 1'b1} & {6{chosen_q[6]}};
    inverse <= bits_q ^ lift_q ^ 6'(carries(bits_q, lift_q, 1'b0));

    {exists, exists_q} <= {exists_q, u_one_q || v_one_q};
  end
endmodule
