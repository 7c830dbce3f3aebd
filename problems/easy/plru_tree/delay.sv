// Each node keeps the whole victim of its subtree. A touch turns it to the other child, whose
// victim does not change, so an update is one selector. That takes 24 flops.
module plru_tree (
  input  logic       clk,
  input  logic       rst,
  input  logic       touch,
  input  logic [3:0] way,
  output logic [3:0] victim
);
  // Node n has the children 2n and 2n + 1.
  for (genvar n = 2; n < 16; n++) begin : g_node
    localparam int Bit = 4 - $clog2(n + 1);
    logic [Bit:0] victim_q, lower, higher;
    logic         here, keep, down, up;

    assign here = touch && {1'b1, way} >> (Bit + 1) == 5'(n);
    assign keep = !rst && !here;
    assign down = (!rst && touch) && {1'b1, way} >> Bit == 5'(2 * n + 1);
    assign up   = (!rst && touch) && {1'b1, way} >> Bit == 5'(2 * n);

    if (n < 8) begin : g_inner
      assign lower  = {1'b0, g_node[2*n].victim_q};
      assign higher = {1'b1, g_node[2*n+1].victim_q};
    end else begin : g_last
      assign {higher, lower} = 2'b10;
    end

    always_ff @(posedge clk) begin
      victim_q <= (victim_q & {(Bit + 1){keep}}) | (lower & {(Bit + 1){down}})
                | (higher & {(Bit + 1){up}});
    end
  end

  logic root_q, root_n_q;

  always_ff @(posedge clk) begin
    root_q   <= !rst && (touch ? !way[3] : root_q);
    root_n_q <= rst || (touch ? way[3] : root_n_q);
  end

  assign victim = {root_q,
                   (g_node[3].victim_q & {3{root_q}}) | (g_node[2].victim_q & {3{root_n_q}})};
endmodule
